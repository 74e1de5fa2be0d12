fn main() -> std::process::ExitCode {
    firstbug::cli::main()
}
