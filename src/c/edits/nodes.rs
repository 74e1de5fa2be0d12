//! Numbers the nodes of a program, so that an edit can name one and a search can look around it.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::c::syntax::walk::children;
use crate::c::syntax::*;

/// A node's place in a walk over all units that visits each node before its children.
pub type NodeId = usize;

/// A kind of node.
pub trait Part: Sized {
    fn node(&self) -> Node<'_>;
    fn in_node(node: Node<'_>) -> Option<&Self>;
    fn owned(self) -> OwnedNode;
    fn in_owned(node: &OwnedNode) -> Option<&Self>;
}

macro_rules! kinds {
    ($($kind:ident $visit:ident,)*) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Node<'t> {
            $($kind(&'t $kind)),*
        }

        #[derive(Clone, Debug, PartialEq)]
        pub enum OwnedNode {
            $($kind($kind)),*
        }

        impl OwnedNode {
            pub fn node(&self) -> Node<'_> {
                match self { $(Self::$kind(part) => part.node()),* }
            }
        }

        impl<'t> Node<'t> {
            pub fn accept(self, visitor: &mut impl Visit<'t>) {
                match self { $(Self::$kind(part) => visitor.$visit(part)),* }
            }

            /// A node may lie at the same address as its first child.
            fn key(self) -> (&'static str, usize) {
                match self { $(Self::$kind(node) => (stringify!($kind), std::ptr::from_ref(node).addr())),* }
            }
        }

        $(impl Part for $kind {
            fn node(&self) -> Node<'_> {
                Node::$kind(self)
            }
            fn in_node(node: Node<'_>) -> Option<&Self> {
                if let Node::$kind(part) = node { Some(part) } else { None }
            }
            fn owned(self) -> OwnedNode {
                OwnedNode::$kind(self)
            }
            fn in_owned(node: &OwnedNode) -> Option<&Self> {
                if let OwnedNode::$kind(part) = node { Some(part) } else { None }
            }
        })*

        impl<'t> Visit<'t> for Nodes<'t> {
            $(fn $visit(&mut self, part: &'t $kind) {
                let id = self.entries.len();
                let parent = self.open.replace(id);
                self.entries.push(Entry { node: part.node(), parent, end: id });
                children::$visit(self, part);
                (self.entries[id].end, self.open) = (self.entries.len(), parent);
            })*
        }
    };
}

kinds! { Item item, Declaration declaration, Type ty, Stmt stmt, Initializer initializer, Expr expr, }

struct Entry<'t> {
    node: Node<'t>,
    parent: Option<NodeId>,
    end: NodeId,
}

pub struct Nodes<'t> {
    pub units: &'t [Unit],
    entries: Vec<Entry<'t>>,
    /// The node whose children are being numbered.
    open: Option<NodeId>,
    ids: OnceCell<FxHashMap<(&'static str, usize), NodeId>>,
}

impl<'t> Nodes<'t> {
    pub fn of(units: &'t [Unit]) -> Self {
        let mut nodes = Self { units, entries: Vec::new(), open: None, ids: OnceCell::new() };
        units.iter().for_each(|unit| nodes.unit(unit));
        nodes
    }

    /// `part` has to be a node of these units, and not a clone.
    pub fn id(&self, part: &impl Part) -> NodeId {
        let ids = || self.entries.iter().enumerate().map(|(id, entry)| (entry.node.key(), id)).collect();
        self.ids.get_or_init(ids)[&part.node().key()]
    }

    pub fn at(&self, id: NodeId) -> Node<'t> {
        self.entries[id].node
    }

    pub fn get<P: Part>(&self, id: NodeId) -> Option<&'t P> {
        P::in_node(self.entries[id].node)
    }

    /// The node and all below it.
    pub fn span(&self, id: NodeId) -> Range<NodeId> {
        id..self.entries[id].end
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let within = move |child: NodeId| (child < self.entries[id].end).then_some(child);
        std::iter::successors(within(id + 1), move |child| within(self.entries[*child].end))
    }

    pub fn all<P: Part + 't>(&self) -> impl Iterator<Item = &'t P> {
        self.entries.iter().filter_map(|entry| P::in_node(entry.node))
    }

    /// Those of one kind at or below a node.
    pub fn within<P: Part + 't>(&self, part: &impl Part) -> impl Iterator<Item = &'t P> {
        self.span(self.id(part)).filter_map(|id| self.get(id))
    }

    /// The nearest first.
    pub fn ancestors(&self, part: &impl Part) -> impl Iterator<Item = Node<'t>> {
        let ids = std::iter::successors(self.entries[self.id(part)].parent, |id| self.entries[*id].parent);
        ids.map(|id| self.entries[id].node)
    }

    /// Its parent, if that is of the kind asked for.
    pub fn parent<P: Part>(&self, part: &impl Part) -> Option<&'t P> {
        self.ancestors(part).next().and_then(P::in_node)
    }

    /// Its nearest ancestor of one kind.
    pub fn around<P: Part>(&self, part: &impl Part) -> Option<&'t P> {
        self.ancestors(part).find_map(P::in_node)
    }

    /// The number of nodes at or below it.
    pub fn size(&self, part: &impl Part) -> usize {
        self.span(self.id(part)).len()
    }

    /// Whether an expression is there for its value, and is not written, addressed, called or selected from.
    pub fn is_read(&self, expr: &Expr) -> bool {
        let Some(parent) = self.parent::<Expr>(expr) else { return true };
        match &parent.kind {
            ExprKind::Unary(op, _) => {
                matches!(op, UnaryOp::Plus | UnaryOp::Negate | UnaryOp::Complement | UnaryOp::Not | UnaryOp::Deref)
            }
            ExprKind::Assign(_, first, _) | ExprKind::Call(first, _) | ExprKind::Member(first, _) => {
                !std::ptr::eq(expr, &**first)
            }
            _ => true,
        }
    }
}
