//! Schemas from the fields of a class or struct, and from a function's signature.

use super::{Schema, SchemaReader, UNKNOWN};
use crate::read::source::eval::heap::{Arguments, ClosureId, ScopeId, Value};
use crate::read::source::ir::{Field, Kind, TYPES};
use crate::read::source::select::Language;
use crate::support::syntax::{Node, Text};
use crate::support::words::listed;

impl<'a> SchemaReader<'_, 'a> {
    pub(super) fn class(&mut self, class: Value) -> Schema {
        let lineage = self.machine.lineage(class);
        let bases: Vec<Text> =
            lineage.iter().filter_map(|base| Some(self.machine.heap.as_symbol(*base)?.name.clone())).collect();
        if bases.iter().any(|base| base.ends_with("Enum")) {
            return self.choices(&Arguments::of(&[class]));
        }
        let fields = self.machine.fields(class);
        let mut schema = self.properties(fields);
        schema.open = bases.iter().any(|base| !listed("BaseModel TypedDict object", base));
        let classes = lineage
            .iter()
            .filter_map(|class| Some(self.machine.heap.classes[self.machine.heap.as_object(*class)?.class?].0));
        for member in classes.flat_map(|class| &class.fields).filter_map(|field| field.value.as_ref()) {
            let Kind::Decorated(decorators, _) = &member.kind else { continue };
            for validator in decorators.iter().filter(|decorator| decorator.spelling().contains("validator")) {
                let covers = |key: &str| validator.spelling().contains(key) || validator.spelling().contains("model_");
                let covered = schema.properties.iter_mut().filter(|(key, _)| covers(key));
                covered.for_each(|(_, property)| property.constraint = Some(validator.place.clone()));
            }
        }
        schema
    }

    fn properties(&mut self, fields: Vec<(&'a Field, ScopeId)>) -> Schema {
        let mut properties = Vec::new();
        for (field, scope) in fields {
            let Some(name) = field.alias.as_ref().or(field.name()).filter(|name| name.as_str() != "-") else {
                continue;
            };
            let annotation = field.annotation.as_ref().map(|kind| self.machine.value(kind, scope));
            let mut schema = annotation.map_or_else(Schema::default, |annotation| self.schema(annotation));
            schema.set("description", field.doc.clone().map(Node::string));
            match field.value.as_ref().map(|default| self.machine.value(default, scope)) {
                Some(option @ Value::Symbol(_)) => self.refine(&mut schema, option),
                Some(default) => {
                    schema.set("default", self.machine.text(default).map(Node::string));
                    schema.optional = true;
                }
                None => {}
            }
            properties.push((name.clone(), schema));
        }
        Schema { properties, ..self.typed("object") }
    }

    /// Python takes each parameter as an argument. Go and Rust take one struct that holds them all.
    pub(super) fn signature(&mut self, id: ClosureId) -> Schema {
        let closure = self.machine.heap.closures[id];
        let (parameters, scope) = (&closure.function.parameters, closure.scope);
        let spells =
            |field: &Field, word: &str| field.annotation.as_ref().is_some_and(|kind| kind.spelling().contains(word));
        let holder = match self.machine.language(scope) {
            Language::JavaScript => return self.typed(UNKNOWN),
            Language::Go
                if parameters.last().is_none_or(|last| spells(last, "CallTool") || spells(last, "Context")) =>
            {
                return self.typed(UNKNOWN);
            }
            Language::Go => parameters.last(),
            Language::Rust => parameters.iter().find(|parameter| spells(parameter, "Parameters<")),
            Language::Python => None,
        };
        if let Some(annotation) = holder.and_then(|holder| holder.annotation.as_ref()) {
            let kind = self.machine.value(annotation, scope);
            return self.schema(kind);
        }
        let is_injected = |field: &Field| ["Context", "Peer<", "Extension"].iter().any(|word| spells(field, word));
        let own = parameters.iter().filter(|field| {
            field.gathers.is_none() && !is_injected(field) && field.name().is_none_or(|name| name.as_str() != TYPES)
        });
        let open =
            parameters.iter().any(|field| field.gathers.is_some() || field.name().is_none() && !is_injected(field));
        Schema { open, ..self.properties(own.map(|field| (field, scope)).collect()) }
    }
}
