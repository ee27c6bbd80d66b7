//! Generates the manual's command reference from clap's definitions, and tests that it is current.

use std::path::Path;

use clap::{Arg, Command, CommandFactory};

const PAGE: &str = "../../docs/reference/commands.md";

const INTRODUCTION: &str = "\
<!-- Generated from the help of `mrc`, by its tests with UPDATE_SCHEMA=1. Do not edit. -->

# Commands

Progress and logs go to standard error. An option that several commands take is described once,
under [Shared options](#shared-options).
";

/// The commands that have no subcommand, each with the words that a user types to run it.
fn leaves<'a>(path: &str, command: &'a Command) -> Vec<(String, &'a Command)> {
    if !command.has_subcommands() {
        return vec![(path.to_owned(), command)];
    }
    let subcommands = command.get_subcommands().filter(|sub| !sub.is_hide_set());
    subcommands
        .flat_map(|sub| leaves(&format!("{path} {}", sub.get_name()), sub))
        .collect()
}

fn arguments(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|arg| !arg.is_hide_set())
}

/// How an argument is typed, such as `-j, --jobs N`.
fn syntax(arg: &Arg) -> String {
    let short = arg.get_short().map(|short| format!("-{short},"));
    let long = arg.get_long().map(|long| format!("--{long}"));
    let value = arg.get_value_names().and_then(<[_]>::first);
    let value = value.filter(|_| arg.get_action().takes_values());
    let parts = [short, long, value.map(ToString::to_string)];
    Vec::from_iter(parts.into_iter().flatten()).join(" ")
}

/// The list item that describes an argument, with its choices and its default.
fn item(arg: &Arg) -> String {
    let help = arg.get_help().expect("each argument has help");
    let mut item = format!("- `{}`: {help}", syntax(arg));
    if arg.get_action().takes_values() {
        let choices = arg.get_possible_values();
        let choices = Vec::from_iter(choices.iter().map(|choice| choice.get_name()));
        let defaults = arg.get_default_values().iter();
        let defaults = Vec::from_iter(defaults.filter_map(|default| default.to_str()));
        for (label, values) in [("values", choices), ("default", defaults)] {
            if !values.is_empty() {
                item += &format!(" [{label}: {}]", values.join(", "));
            }
        }
    }
    item + "\n"
}

fn page(root: &Command) -> String {
    let commands = leaves("mrc", root);
    let every_argument = commands.iter().flat_map(|(_, command)| arguments(command));
    let every_item = Vec::from_iter(every_argument.map(item));
    let is_shared = |arg: &&Arg| {
        let item = item(arg);
        !arg.is_positional() && every_item.iter().filter(|other| **other == item).count() > 1
    };

    let mut page = format!("{INTRODUCTION}\n");
    page.extend(root.get_after_help().map(|help| format!("{help}\n\n")));
    page += "Every command takes these options:\n\n";
    page.extend(arguments(root).map(item));

    let mut shared_items = Vec::new();
    for (path, command) in &commands {
        let about = command.get_about().expect("each command has help");
        page += &format!("\n## {path}\n\n{about}.\n");
        let (shared, own): (Vec<_>, Vec<_>) = arguments(command).partition(is_shared);
        if !own.is_empty() {
            page += "\n";
            page.extend(own.into_iter().map(item));
        }
        if !shared.is_empty() {
            let names = shared.iter().filter_map(|arg| arg.get_long());
            let names = Vec::from_iter(names.map(|long| format!("`--{long}`")));
            page += &format!("\nShared options: {}.\n", names.join(", "));
        }
        shared_items.extend(shared.into_iter().map(item));
    }
    shared_items.sort();
    shared_items.dedup();
    format!("{page}\n## Shared options\n\n{}", shared_items.concat())
}

#[test]
fn the_committed_command_reference_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(PAGE);
    let page = page(&crate::Cli::command());
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        mrc_text::write_whole(&path, &page).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap().replace('\r', "");
    assert!(committed == page, "run this test with UPDATE_SCHEMA=1");
}
