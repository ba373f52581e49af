//! Tool calls recorded in a HAR file or a trace.

pub struct Traffic {}
