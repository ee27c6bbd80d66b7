from pathlib import Path

import pytest

from mrc_flows.lint.import_cycles import circles
from mrc_flows.lint.layout import Crate, violations, workspace


@pytest.mark.parametrize(
    ("crate", "imported", "complaint"),
    [
        ("mrc-coverage", "mrc-fabric", "mrc-coverage imports mrc-fabric, which is in a row above"),
        ("mrc-sim", "mrc-text", "mrc-sim imports mrc-text, which is in a row above"),
        ("mrc-model", "mrc-sim", "mrc-model imports mrc-sim, which is in a row above"),
        ("mrc", "mrc-regmap", "only for the project's upkeep"),
        ("mrc-checker", "mrc-protocol", "but mrc-checker imports mrc-protocol"),
        ("mrc-vectors", "mrc-coverage", "but mrc-vectors imports mrc-coverage imports mrc-model"),
    ],
)
def test_an_import_against_the_layout_is_named(crate: str, imported: str, complaint: str) -> None:
    crates = workspace()
    crates[crate].imports.append(imported)
    assert complaint in "\n".join(violations(crates))


def test_a_crate_in_no_row_is_named() -> None:
    crates = workspace() | {"new": Crate(Path("testbench/envoy"), [])}
    assert list(violations(crates)) == ["new, in testbench/envoy, is in no row of the layout"]


def circles_with(folder: Path, inner: str) -> list[str]:
    """The circles of a crate in which a.rs imports b/inner.rs, whose text is `inner`."""
    files = {
        "lib.rs": "mod a; mod b; pub use a::A as Renamed; pub use a::*; pub struct Error;",
        "a.rs": "use crate::b::Inner; pub struct A(Inner);",
        "b/mod.rs": "mod inner; pub(crate) use inner::Inner;",
        "b/inner.rs": f"pub(crate) struct Inner; {inner}",
    }
    (folder / "b").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    return list(circles(folder / "lib.rs"))


@pytest.mark.parametrize(
    "inner",
    [
        "use crate::a::A;",
        "use crate::{Error, a::{self, A as _}};",
        "use crate::Renamed;",
        "use crate::A;",
        "use crate::*; fn f(_: A) {}",
        "fn f(_: super::super::a::A) {}",
        "const Q: char = '\"'; fn f<'a>(_: &'a crate::a::A, _: &'a str) { \"\"; }",
        "#[cfg(test)] mod tests { fn f() {} } use crate::a::A;",
    ],
)
def test_a_circle_is_found_however_it_is_written(tmp_path: Path, inner: str) -> None:
    chain = "a.rs -> b/inner.rs -> a.rs"
    assert circles_with(tmp_path, inner) == [f"a.rs, b/inner.rs import each other, as in {chain}"]


@pytest.mark.parametrize(
    "inner",
    [
        "use crate::Error;",
        "use other::a::A;",
        "/// See [`crate::a::A`].",
        'const S: &str = r#"" crate::a::A"#;',
        "#[cfg(test)] mod tests { fn f() {} use crate::a::A; }",
    ],
)
def test_re_exports_comments_strings_and_tests_close_no_circle(tmp_path: Path, inner: str) -> None:
    assert circles_with(tmp_path, inner) == []
