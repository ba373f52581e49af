//! A client's configuration.

pub struct Config {
    pub servers: Vec<Server>,
}
pub struct Server {}
