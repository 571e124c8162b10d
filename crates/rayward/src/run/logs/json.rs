//! One flat JSON object a line, under the keys that pipelines built for KubeRay read.

use std::fmt;

use jiff::Timestamp;
use serde_json::{Map, Value};
use tracing::{Event, Subscriber};
use tracing_subscriber::fmt::format::{JsonFields, Writer};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields, FormattedFields};
use tracing_subscriber::registry::{LookupSpan, Scope};

pub(super) struct Lines;

impl<S: Subscriber + for<'a> LookupSpan<'a>> FormatEvent<S, JsonFields> for Lines {
    fn format_event(
        &self,
        context: &FmtContext<'_, S, JsonFields>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let mut line = Map::new();
        let mut add =
            |json: &str| line.extend(serde_json::from_str::<Map<_, _>>(json).unwrap_or_default());
        for span in context.event_scope().into_iter().flat_map(Scope::from_root) {
            if let Some(fields) = span.extensions().get::<FormattedFields<JsonFields>>() {
                add(fields);
            }
        }
        let mut fields = String::new();
        context.format_fields(Writer::new(&mut fields), event)?;
        add(&fields);

        let message = line.remove("message").unwrap_or_default();
        line.insert("level".to_owned(), event.metadata().level().as_str().to_lowercase().into());
        line.insert("ts".to_owned(), format!("{:.3}", Timestamp::now()).into());
        line.insert("logger".to_owned(), event.metadata().target().into());
        line.insert("msg".to_owned(), message);
        writeln!(writer, "{}", Value::Object(line))
    }
}
