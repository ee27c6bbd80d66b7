//! `mrc serve`: one component of the library, on standard input and output.

use std::io::{self, Write};

use mrc_dv_core::json_lines::{Ending, Session};
use mrc_dv_core::{Component, Record, Value};
use mrc_text::one_line;

use crate::outcome::{Outcome, Verdict};
use crate::output::{self, Output};

#[derive(clap::Args)]
pub struct Args {
    /// A component of the library, such as vectors, checker or partner
    component: String,

    /// Its settings, such as seed=7 profile=nic.toml
    #[arg(value_name = "NAME=VALUE", value_parser = setting)]
    settings: Vec<(String, Value)>,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let mut settings = Record::new(&args.component);
    for (name, value) in &args.settings {
        if settings.find(name).is_some() {
            return Err(format!("`{}` is given twice", one_line(name)).into());
        }
        settings.set(name, value.clone());
    }
    let mut session = Session::new(Component::open(&settings)?);
    let mut input = io::stdin().lock();
    let unreadable = |cause| format!("cannot read standard input: {cause}");
    while let Some(reply) = session.answer(&mut input).map_err(unreadable)? {
        output.write_all((reply + "\n").as_bytes())?;
        output.flush()?;
        if output.is_closed() {
            // The component saves its files, but with lines unread its verdict is void.
            session.finish();
            return Ok(Verdict { passed: false });
        }
    }
    match session.finish() {
        Ending::Passed => Ok(Verdict { passed: true }),
        Ending::Failed(reason) => {
            output::note(reason);
            Ok(Verdict { passed: false })
        }
        Ending::Refused(first) => Err(one_line(first).into()),
    }
}

fn setting(word: &str) -> Result<(String, Value), &'static str> {
    let (name, text) = word.split_once('=').ok_or("write NAME=VALUE")?;
    let flag = text.parse::<bool>().ok().map(Value::from);
    let value = Value::parse_number(text).or(flag).unwrap_or(text.into());
    Ok((name.into(), value))
}
