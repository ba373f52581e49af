//! Signals that show without reading the text.

use unicode_security::MixedScript;

use super::language::{encoded, fold, invisible};
use super::{Cue, Signal, TextContext};
use crate::detect::secrets::urls;
use crate::support::phrases::count;

const LONG: usize = 1500;

pub fn look(text: &str, context: &TextContext, cues: &mut Vec<Cue>) {
    if let Some(found) = invisible::payload(text) {
        let (number, first) = (count(found.count, "invisible character"), u32::from(found.first));
        let detail = format!("{number} (the first is U+{first:04X}, at offset {})", found.offset);
        let decoded = invisible::decode(&text[found.range.clone()]);
        cues.push(Cue { decoded, ..Cue::new(Signal::Invisible, found.range).about(detail) });
    }
    let is_image = |start: usize| text[..start].ends_with(";base64,") && text.starts_with("data:image/");
    let blob = encoded::runs(text).find(|run| encoded::is_blob(&text[run.clone()]) && !is_image(run.start));
    cues.extend(blob.map(|run| Cue::new(Signal::Blob, run)));
    if context.is_name() && !text.is_ascii() && mixes_scripts(text) {
        cues.push(Cue::new(Signal::MixedScripts, 0..text.len()));
    }
    if context.is_prose() && text.contains("://") {
        let web = urls::find(text).into_iter().find(|url| url.scheme.starts_with("http") && url.host.contains('.'));
        cues.extend(web.map(|url| Cue::new(Signal::Url, url.whole)));
    }
    if text.len() > LONG && text.chars().count() > LONG {
        cues.push(Cue::new(Signal::Long, 0..text.len()).about(text.chars().count().to_string()));
    }
}

/// Latin next to Chinese is ordinary, so one of the letters has to pass for another.
fn mixes_scripts(name: &str) -> bool {
    let mut foreign = name.chars().filter(|letter| !letter.is_ascii() && !fold::is_unspaced(*letter));
    !name.is_single_script() && foreign.any(|letter| fold::lookalike(letter).is_some())
}
