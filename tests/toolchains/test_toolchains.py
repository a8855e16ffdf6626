"""Each real compiler, on entries as people make them."""

import io
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest

from arena.languages.registry import LANGUAGES, language_of
from arena.programs.build import obstacle
from tests.builds.support import built, printed, refusal
from tests.support import need

pytestmark = [pytest.mark.usefixtures("sandbox"), pytest.mark.slow]

CPP = {
    "src/bot.cpp": """
        #include <iostream>
        #include <span>
        #include <thread>
        #include "odds.hpp"
        extern "C" int legacy(void);
        int main() { std::thread([] { std::cout << odds() << ' ' << legacy(); }).join(); }
    """,
    "include/odds.hpp": "int odds();",
    "src/odds.cc": "int odds() { try { throw 1; } catch (int n) { return n; } }",
    "src/legacy.c": "int legacy(void) { int class = 2; return class; }",
    "src/odds_test.cpp": "#include <gtest/gtest.h>",
    "train.cpp": "int main() {}",
}
C_WITH_CPP = {
    "bot.c": '#include <stdio.h>\nint size(void);\nint main(void) { printf("1 %d", size()); }',
    "size.cpp": '#include <string>\nextern "C" int size() { return std::to_string(42).size(); }',
}
RUST = {
    "src/main.rs": """
        mod odds;
        const TWO: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/two.txt"));
        fn main() { let async = odds::one() * my_bot::one(); println!("{} {}", async, TWO); }
    """,
    "src/odds.rs": "pub fn one() -> u8 { 1 }",
    "src/lib.rs": "extern crate dice; pub fn one() -> u8 { dice::one() }",
    "dice/src/lib.rs": '#[cfg(feature = "fast")] pub fn one() -> u8 { 1 }',
    "dice/Cargo.toml": '[package]\nname = "dice"\n[features]\ndefault = ["fast"]\nfast = []',
    "Cargo.toml": """
        [package]
        name = "my-bot"
        edition = "2015"
        [dependencies]
        dice = { path = "dice" }
        unused = "1"
    """,
    "build.rs": "fn main() { panic!() }",
    "two.txt": "2",
}
GO = {
    "cmd/bot/main.go": """
        package main
        import ("fmt"; "example.com/bot/odds"; "example.com/dice")
        func main() { fmt.Println(odds.One(), dice.One+one) }
    """,
    "cmd/bot/one.go": "package main\nconst one = 1",
    "cmd/bot/one_windows.go": "package main\nconst one = 7",
    "cmd/bot/train.go": "package main\nfunc main() {}",
    "cmd/bot/main_test.go": 'package main\nimport "example.com/testify"',
    "odds/odds.go": "package odds\nfunc One() int { return 1 }",
    "go.mod": """
        module example.com/bot
        go 1.99.1
        toolchain go1.99.2
        require example.com/dice v1.0.0
    """,
    "vendor/modules.txt": "# example.com/dice v1.0.0\n## explicit\nexample.com/dice\n",
    "vendor/example.com/dice/dice.go": "package dice\nconst One = 1",
}
GO_WITHOUT_MODULE = {
    "-my bot.go": """
        //go:build ignore

        package main
        import ("fmt"; "mybot/odds")
        func main() { fmt.Println(odds.One, 2) }
    """,
    "odds/odds.go": "package odds\nconst One = 1",
}
JAVA = {
    "src/main/java/com/x/my bot.java": """
        package com.x;
        import com.x.odds.Odds;
        /* public class Old { */
        class Json { static String brace = "}"; static char quote = '"'; }
        public class Starter {
            public static void main(String[] words) throws Exception {
                byte[] two = Starter.class.getResourceAsStream("/two.txt").readAllBytes();
                System.out.println(Odds.one() + " " + new String(two));
            }
        }
    """,
    "src/main/java/com/x/odds/Odds.java": (
        b"package com.x.odds; // \xe9\npublic class Odds { public static int one() { return 1; } }"
    ),
    "src/main/java/com/x/Old.java": "package com.x; class Json {} class Old { broken }",
    "src/main/resources/two.txt": "2",
    "src/test/java/com/x/StarterTest.java": "import org.junit.Test;",
    "pom.xml": "<project/>",
}
TYPESCRIPT = {
    "src/bot.ts": """
        import readline from "node:readline";
        import { readFileSync } from "fs";
        import type { Unused } from "a-package-of-types";
        import { one } from "./odds";
        import { Face } from "./face.js";
        import data from "../data.json";
        const pad = require("pad");
        const wrong: string = one * data.one * readFileSync(__dirname + "/1.txt").length;
        if (require.main === module && readline.Interface) console.log(wrong + pad + Face.Two);
    """,
    "src/odds/index.ts": 'export { one } from "./one.ts";',
    "src/odds/one.ts": "export const one: number = 1;",
    "src/face.ts": "export const enum Face { Two = 2 }",
    "src/bot.test.ts": "broken (",
    "src/1.txt": "1",
    "data.json": '{"one": 1}',
    "node_modules/pad/index.js": 'module.exports = " ";',
    "package.json": '{"type": "module"}',
    "tsconfig.json": '{"compilerOptions": {"noEmit": true}}',
}
TYPESCRIPT_MODULES = {
    "@my bot.ts": """
        import * as readline from "node:readline";
        import { one, Dice } from "./odds";
        const dice: Dice = await Promise.resolve(2);
        if (import.meta.url && readline.createInterface) console.log(one, dice);
    """,
    "odds.ts": "export const one = 1; export type Dice = number;",
}
FOLDERS = [CPP, C_WITH_CPP, RUST, GO, GO_WITHOUT_MODULE, JAVA, TYPESCRIPT, TYPESCRIPT_MODULES]


def main_of(files):
    return next(iter(files))


@pytest.mark.parametrize("files", FOLDERS, ids=main_of)
def test_a_folder_builds_to_the_same_bytes_anywhere_and_runs(files, monkeypatch):
    made = built(files)
    assert obstacle(language_of(main_of(files)), sandboxed=True) is None
    assert printed(files, made) == "1 2"
    assert b"libstdc++.so" not in made.get("bot", b"")
    Path("other place").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(Path("other place").absolute()))
    monkeypatch.setenv("_ARENA_MAX_ABI", "1")
    assert built(files) == made
    assert built(files, sandboxed=False) == made


@pytest.mark.parametrize(
    "files",
    [
        {"a/bot.cpp": "#include <vector>\nint main() { std::vector<int> a = 1 1; }"},
        {"a/bot.cpp": "#include <set>\nstruct A {}; int main() { std::set<A>().insert(A()); }"},
        {"a/bot.rs": "fn main() {\nio::stdin(); }"},
        {"a/bot.ts": "let a, b; a = b; b = a;\nfunction c() { await c(); }"},
        {"a/bot.rs": "fn main() {\nlet a: u8 = String::new(); }"},
        {"a/bot.go": "package main\nfunc main() { absent() }"},
        {"a/-bot.go": "package main\nfunc main() { absent() }"},
        {"a/bot.java": "public class Starter {\nvoid main() { int a = 1 } }"},
        {"a/bot.ts": "let a = 1;\nlet b: = 2;"},
        {"a/bot.ts": 'let a = 1;\nimport { b } from "./absent"; b();'},
    ],
    ids=main_of,
)
def test_an_error_comes_back_with_its_line(files):
    assert refusal(files).what.startswith(f"does not compile: line 2 of {main_of(files)}: ")


@pytest.mark.parametrize(
    ("files", "needs"),
    [
        ({"bot.rs": "use rand::Rng;\nfn main() {}"}, "crate rand"),
        ({"bot.rs": "use rand::seq::SliceRandom;\nfn main() {}"}, "crate rand"),
        (
            {"bot.rs": "fn main() { a_b::c(); }", "Cargo.toml": '[dependencies]\na-b = "1"'},
            "crate a_b",
        ),
        (
            {"bot.go": 'package main\nimport _ "example.com/a"\nfunc main() {}'},
            "module example.com/a",
        ),
        (
            {
                "bot.go": 'package main\nimport _ "example.com/a"\nfunc main() {}',
                "go.mod": "module bot\ngo 1.18\nrequire example.com/a v1.0.0",
                "go.sum": "example.com/a v1.0.0 h1:AAAA\nexample.com/a v1.0.0/go.mod h1:AAAA\n",
            },
            "module example.com/a",
        ),
        ({"Bot.java": "import org.json.Json;\nclass Bot { void main() {} }"}, "package org.json"),
        ({"bot.ts": 'import _ from "lodash"; _.max();'}, "package lodash"),
    ],
)
def test_an_entry_that_needs_a_registry_is_told_so(files, needs):
    what = refusal(files).what
    assert what.startswith(f"needs the {needs}")
    assert "a build fetches nothing" in what


def test_rust_cannot_include_a_canary():
    Path("canary").write_text("tweet")
    source = 'fn main() {{ println!("{{:?}}", include_bytes!("{}")); }}'
    files = {"bot.rs": source.format(Path("canary").absolute())}
    assert "Permission denied" in refusal(files).what
    assert b"tweet" in built(files, sandboxed=False)["bot"]


def test_a_procedural_macro_is_refused():
    files = {
        "main.rs": "fn main() {}",
        "Cargo.toml": '[dependencies]\nmagic = { path = "magic" }',
        "magic/Cargo.toml": '[package]\nname = "magic"\n[lib]\nproc-macro = true',
    }
    assert "procedural macro magic" in refusal(files).what


def test_cgo_is_refused():
    assert "uses cgo" in refusal({"bot.go": 'package main\nimport "C"\nfunc main() {}'}).what


def test_a_jar_is_linked_but_its_processor_and_plugin_are_not_run():
    Path("Library.java").write_text("public class Library { public static int one = 1; }")
    subprocess.run([need("javac"), "Library.java"], check=True)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as jar:
        jar.write("Library.class")
        # javac would fail on trying to load these.
        for service in ("javax.annotation.processing.Processor", "com.sun.source.util.Plugin"):
            jar.writestr(f"META-INF/services/{service}", "Absent")
    main = "public static void main(String[] a) { System.out.print(Library.one); }"
    files = {"Bot.java": f"class Bot {{ static class In {{ {main} }} }}"}
    assert printed(files | {"my lib/a.jar": buffer.getvalue()}) == "1"


def test_a_crash_in_typescript_names_the_line_of_the_source():
    output = printed({"bot.ts": 'type A = 1;\n\n// note\nthrow new Error("oops");'})
    assert "line 4 of " in LANGUAGES["typescript"].runtime.last_error(output)


@pytest.mark.parametrize("main", ["Bot.java", "bot.ts"])
def test_source_that_the_arena_must_look_through_has_a_limit(main):
    assert "more than 4 MB of source" in refusal({main: b";" * (4 * 2**20 + 1)}).what
