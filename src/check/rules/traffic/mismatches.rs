//! Reporting values that break their schema, for arguments and results alike.

use super::{about, calls, tally};
use crate::check::rules::Sink;
use crate::model::File;
use crate::model::traffic::{Call, Mismatch};
use crate::support::severity::Severity::Medium;

/// `message` gets the tool's name and the problem.
pub fn report(file: &File, sink: &mut Sink, of: fn(&Call) -> &[Mismatch], message: fn(&str, &str) -> String) {
    // Several items of one array can have the same problem, which is still one call.
    let in_call =
        |call| tally(of(call).iter(), |mismatch| &mismatch.problem).into_iter().map(move |(one, _)| (call, one));
    let found = calls(file).flat_map(in_call);
    for ((call, mismatch), times) in tally(found, |(call, one)| (&call.server, call.tool.as_str(), &one.problem)) {
        let finding = sink.add(Medium, &mismatch.place, message(&call.tool, &mismatch.problem));
        about(finding, call).key(&mismatch.problem).related(&mismatch.schema, "the schema that the server listed");
        if times > 1 {
            finding.note(format!("{times} calls have this problem; this is the first"));
        }
    }
}
