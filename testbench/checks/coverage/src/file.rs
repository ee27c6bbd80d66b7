//! Coverage in a file of its own, or in the results of a command.

use serde::{Deserialize, Serialize};

use crate::coverage::Coverage;

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
struct File<C> {
    /// The results of `mrc check` have none.
    format: Option<u64>,
    coverage: Option<C>,
}

impl Coverage {
    /// The text of a file that holds only this.
    pub fn to_json(&self) -> String {
        let file = File {
            format: Some(FORMAT),
            coverage: Some(self),
        };
        serde_json::to_string(&file).expect("every key is text") + "\n"
    }

    /// Reads the `coverage` of any JSON that this project writes. The error is one line.
    pub fn from_json(bytes: &[u8]) -> Result<Self, String> {
        // A shell on Windows saves a command's output with a byte-order mark, or as UTF-16.
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let file: File<Self> =
            serde_json::from_str(&text).map_err(|cause| match cause.is_eof() {
                true => "it is empty or cut short".to_owned(),
                false => format!(
                    "not a file of coverage: {}",
                    cause.to_string().escape_debug()
                ),
            })?;
        match (file.format, file.coverage) {
            (Some(format), _) if format != FORMAT => Err(format!(
                "has format {format}, and this mrc reads format {FORMAT}"
            )),
            (_, None) => Err("holds no coverage; run its command with --coverage".into()),
            (_, Some(coverage)) => Ok(coverage),
        }
    }
}
