//! Scalar values, each with what is known of where its bits came from.

/// Names an object, and is never given to another. The low bits are its slot, and the high bits count the slot's uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ObjectId(pub u32);

impl ObjectId {
    pub const SLOTS: u32 = 1 << 20;

    pub fn slot(self) -> usize {
        (self.0 % Self::SLOTS) as usize
    }
}

/// An integer is extended to 128 bits by its sign, and a floating value is its encoding. A pointer is an offset into
/// the object of its origin. A structure, a union or a vector is a pointer to a temporary object.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, packed(8))]
pub struct Value {
    pub bits: i128,
    pub origin: Origin,
}

/// How far the bits of a value are the same in every correct build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// All are.
    Plain,
    /// The value is the address of an object plus the bits.
    Address,
    /// The low bits of such an address.
    TruncatedAddress,
    /// Something else that depends on an address.
    FromAddress,
    /// A NaN that arithmetic made, or bits of one.
    Nan,
    /// A result that is not zero, and of which at most the sign is specified, as that of `strcmp`. The bits are the
    /// sign, or 0 if that is open too.
    Sign,
    /// A byte that is being copied, and is not wholly determinate. The second byte of the bits masks those that are.
    Indeterminate,
    /// A variable that holds no value.
    Unset,
}

/// A [`Source`] with its details, packed so that the common case is one comparison with zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin(u64);

impl Origin {
    pub const PLAIN: Self = Self(0);
    pub const RESTRICT_TAGS: usize = 1 << 21;
    const SOURCE: u64 = 7;
    const PART_SHIFT: u32 = 3;
    const PART: u64 = 0xff << Self::PART_SHIFT;
    const TAG_SHIFT: u32 = 11;
    const TAG: u64 = (Self::RESTRICT_TAGS as u64 - 1) << Self::TAG_SHIFT;

    pub const fn of(source: Source) -> Self {
        Self(source as u64)
    }

    pub fn address(object: ObjectId) -> Self {
        Self(u64::from(object.0) << 32 | Source::Address as u64)
    }

    pub fn is_plain(self) -> bool {
        self.0 == 0
    }

    /// Whether this is a whole address.
    pub fn is_address(self) -> bool {
        self.0 & (Self::SOURCE | Self::PART) == Source::Address as u64
    }

    pub fn source(self) -> Source {
        use Source::*;
        [Plain, Address, TruncatedAddress, FromAddress, Nan, Sign, Indeterminate, Unset]
            [(self.0 & Self::SOURCE) as usize]
    }

    pub fn with_source(self, source: Source) -> Self {
        Self(self.0 & !Self::SOURCE | source as u64)
    }

    pub fn object(self) -> ObjectId {
        ObjectId((self.0 >> 32) as u32)
    }

    /// The origin of one byte of a value of `size` bytes. Bytes that are put together again give the value back.
    pub fn part(self, index: usize, size: usize) -> Self {
        Self(self.0 | ((index | (size - 1) << 4) as u64) << Self::PART_SHIFT)
    }

    pub fn is_part(self) -> bool {
        self.0 & Self::PART != 0
    }

    pub fn whole(self) -> Self {
        Self(self.0 & !Self::PART)
    }

    /// The origin of something computed from such a value in a way that is not followed.
    pub fn obscured(self) -> Self {
        match self.source() {
            Source::Address | Source::TruncatedAddress => Self::of(Source::FromAddress),
            // As a part, it no longer counts as having the sign, or as being a NaN.
            source @ (Source::Sign | Source::Nan) => Self::of(source).part(15, 2),
            source => Self::of(source),
        }
    }

    /// Which restrict pointer an address is based on, or 0.
    pub fn restrict_tag(self) -> usize {
        ((self.0 & Self::TAG) >> Self::TAG_SHIFT) as usize
    }

    pub fn with_restrict_tag(self, tag: usize) -> Self {
        Self(self.0 & !Self::TAG | (tag as u64) << Self::TAG_SHIFT)
    }
}

impl Value {
    pub const ZERO: Self = Self::plain(0);
    pub const UNSET: Self = Self { bits: 0, origin: Origin::of(Source::Unset) };
    pub const FROM_ADDRESS: Self = Self { bits: 0, origin: Origin::of(Source::FromAddress) };

    pub const fn plain(bits: i128) -> Self {
        Self { bits, origin: Origin::PLAIN }
    }

    pub fn pointer(object: ObjectId, offset: u64) -> Self {
        Self { bits: offset.into(), origin: Origin::address(object) }
    }

    pub fn as_plain(self) -> Option<i128> {
        self.origin.is_plain().then_some(self.bits)
    }

    pub fn with_bits(self, bits: i128) -> Self {
        Self { bits, origin: self.origin }
    }

    /// Moves a pointer without any check.
    pub fn plus(self, bytes: u64) -> Self {
        self.with_bits(self.bits.wrapping_add(bytes.into()))
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::plain(truth.into())
    }
}
