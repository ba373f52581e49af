//! Test cases made from recorded calls.
