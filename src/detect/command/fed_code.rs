//! Here-documents that an interpreter runs. Any other is only text.

use std::collections::HashMap;

use super::program_name;
use super::shell::Command;
use super::stage::Stage;
use crate::support::syntax::Text;

/// Each program that is fed a document directly, through a pipe or through a file, and that document.
pub fn find(commands: &[Command]) -> Vec<(String, &Text)> {
    let (mut found, mut piped, mut saved) = (Vec::new(), None, HashMap::new());
    for (command, stage) in commands.iter().filter_map(|command| Some((command, Stage::of(&command.words)?))) {
        let script = stage.options().rest.first().or(command.input.as_ref()).filter(|_| stage.takes_code());
        piped = command.document.as_ref().or(piped.filter(|_| command.is_piped()));
        if let Some(script) = saved.remove(&program_name(script.unwrap_or(stage.word))) {
            found.push((if stage.takes_code() { stage.name } else { "sh".to_owned() }, script));
        } else if let Some(script) = piped.take_if(|_| stage.runs_its_input()) {
            found.push((stage.name, script));
        } else {
            let teed = stage.arguments.last().filter(|_| stage.name == "tee");
            saved.extend(teed.or(command.output.as_ref()).map(|file| program_name(file)).zip(piped));
        }
    }
    found
}
