//! The objects that deltas were last applied to, shared by all threads that read one repository.
//!
//! Versions of a file or a tree are deltas of one another. A thread with a cache of its own would inflate the whole chain
//! of each object whose base another thread has read.

use std::sync::{Arc, Mutex};

use gix::objs::Kind;
use gix::odb::pack::cache::DecodeEntry;
use gix::odb::pack::cache::lru::MemoryCappedHashmap;

const BYTES: usize = 64 << 20;

#[derive(Clone)]
pub struct DeltaBases(Arc<Mutex<MemoryCappedHashmap>>);

impl DeltaBases {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(MemoryCappedHashmap::new(BYTES))))
    }
}

impl DecodeEntry for DeltaBases {
    fn put(&mut self, pack: u32, offset: u64, data: &[u8], kind: Kind, compressed_size: usize) {
        if let Ok(mut cache) = self.0.lock() {
            cache.put(pack, offset, data, kind, compressed_size);
        }
    }

    fn get(&mut self, pack: u32, offset: u64, out: &mut Vec<u8>) -> Option<(Kind, usize)> {
        self.0.lock().ok()?.get(pack, offset, out)
    }
}
