//! The blocks of a Markdown text.

pub enum Block<'t> {
    /// One line outside code blocks.
    Prose(&'t str),
    Code {
        /// What follows the opening fence.
        language: &'t str,
        body: &'t str,
    },
}

pub fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let line = rest.split_inclusive('\n').next()?;
        rest = &rest[line.len()..];
        let opened = line.trim_start_matches([' ', '\t', '>']);
        let (fence, language) = opened.split_at(opened.len() - opened.trim_start_matches(['`', '~']).len());
        if fence.len() < 3 || language.contains('`') {
            return Some(Block::Prose(line.trim_end()));
        }
        let inside =
            rest.split_inclusive('\n').take_while(|line| !line.trim_start_matches([' ', '\t', '>']).starts_with(fence));
        let (body, after) = rest.split_at(inside.map(str::len).sum());
        rest = after.split_once('\n').map_or("", |(_, after)| after);
        Some(Block::Code { language: language.split_whitespace().next().unwrap_or_default(), body })
    })
}
