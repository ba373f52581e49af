//! Stable sorts that share one copy of the algorithm. Each call of std's own adds 6 kB to the binary.

use std::cmp::Ordering;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> Order<T> for Vec<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let order = positions(self.len(), &|a, b| compare(&self[a], &self[b]));
        let mut items: Vec<Option<T>> = std::mem::take(self).into_iter().map(Some).collect();
        *self = order.into_iter().filter_map(|at| items[at].take()).collect();
    }
}

fn positions(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..count).collect();
    positions.sort_by(|a, b| compare(*a, *b));
    positions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_keep_their_order() {
        let mut words = vec!["ccc", "b", "aa", "a", "c"];
        words.order_by_key(|word| word.len());
        assert_eq!(words, ["b", "a", "c", "aa", "ccc"]);
    }
}
