pub const DATE: &str = "2026-11-27";
#[derive(Default)]
pub struct Advisories {}
impl Advisories {
    pub fn with_osv(_: &[std::path::PathBuf]) -> anyhow::Result<Self> {
        Ok(Self {})
    }
}
