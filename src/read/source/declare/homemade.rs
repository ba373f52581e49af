//! Tools in a project's own terms: a type for each tool, or a call to a wrapper whose code is out of reach.

use super::definition::HANDLER_KEYS;
use crate::read::source::eval::Machine;
use crate::read::source::eval::heap::{Arguments, Value};
use crate::read::source::ir::TRAIT;
use crate::support::syntax::Place;
use crate::support::words::{listed, split};

const NAMES: &str = "NAME TOOL_NAME name Name toolName tool_name getName get_name GetName";
const DESCRIPTIONS: &str = "DESCRIPTION description Description getDescription get_description GetDescription";
const SCHEMAS: &str = "inputSchema input_schema InputSchema schema Schema parameters Parameters parameters_schema \
    getInputSchema get_input_schema GetInputSchema";
/// The first word of a function that makes or registers a tool.
const VERBS: &str = "new must define create make build register add";

impl Machine<'_> {
    /// A tool whose parts are the constants of a type, or what its methods return.
    pub(super) fn told_by_members(&mut self, instance: Value, place: &Place) -> Option<Value> {
        let mut told = |keys: &str| {
            let member = self.part(instance, keys)?;
            let is_method = matches!(member, Value::Function(_));
            Some(if is_method { self.call(member, Arguments::unknown(), place) } else { member })
        };
        let (name, description, schema) = (told(NAMES)?, told(DESCRIPTIONS)?, told(SCHEMAS));
        let handler = self.part(instance, HANDLER_KEYS);
        let members =
            [("name", Some(name)), ("description", Some(description)), ("inputSchema", schema), ("handler", handler)];
        let is_tool = schema.is_some() || handler.is_some() || self.get(instance, TRAIT).is_some();
        is_tool.then(|| self.definition(&members, &Arguments::unknown(), place))
    }

    /// `anything.someTool(name, description or settings, …, handler)`.
    pub(super) fn notice_wrapper(&mut self, method: &str, given: &Arguments, place: &Place) -> Option<()> {
        let words = (self.tracker.is_none() && method.contains("ool")).then(|| split(method))?;
        let handler = given.positional.iter().rev().copied().find(|value| self.function_in(*value).is_some());
        if !words.iter().any(|word| word == "tool") || handler.is_none() && !listed(VERBS, words.first()?) {
            return None;
        }
        let at = given.positional.iter().take(2).position(|value| matches!(value, Value::Str(_)))?;
        let (name, second, third) = (given.at(at), given.at(at + 1), given.at(at + 2));
        let mut members = vec![("name", Some(name)), ("handler", handler)];
        let mut settings = Arguments::unknown();
        if self.partial_text(second).is_some_and(|text| text.contains(' ')) {
            // Go takes the schema from the handler's last parameter.
            let has_schema = matches!(third, Value::Object(_) | Value::Symbol(_)) && Some(third) != handler;
            members.extend([("description", Some(second)), ("inputSchema", has_schema.then_some(third).or(handler))]);
        } else {
            self.part(second, "description Description")?;
            settings.named = self.members(second);
            settings.named.retain(|(key, _)| key.as_str() != "name");
        }
        let definition = self.definition(&members, &settings, place);
        self.declared.likely.push(definition);
        Some(())
    }
}
