fn main() -> std::process::ExitCode {
    mcplatch::run()
}
