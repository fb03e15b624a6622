"""Functions with no name, inside a macro, or with syntax that their grammar lacks."""

import pytest

from builder._defects.context import gather
from builder._questions import build_exhibit, build_items
from builder._syntax import language_of
from builder._syntax.tree import parse_function
from tests.support.commits import MemoryHistory

JS = "\n  if (req.weight > 10) {\n    return 9;\n  }\n  return 4;\n"
PHP = JS.replace("req.", "$req->")
RUST = "fn fee(weight: u8) -> bool {\n    weight > 10\n}\n"
PYTHON = "    if weight > 10:\n        return 9\n    return 4\n"
GO = "\n\tif weight > 10 {\n\t\treturn nil\n\t}\n"
FUNCTIONS = [
    ("a.js", f'router.get("/fee", (req) => {{{JS}}});', 'router.get("/fee")'),
    ("a.js", f"app.on('fee', wrap(async function (req) {{{JS}}}));", "app.on('fee')"),
    ("a.js", f"program\n  .action((req) => {{{JS}}})\n  .parse();", "program()"),
    ("a.js", f"const fee = memo((req) => {{{JS}}}, []);", "fee"),
    ("a.js", f"(function (req) {{{JS}}})(input);", "function()"),
    ("a.js", "exports.big = (weight) => weight > 10;", "big"),
    ("a.js", "const rules = {\n  big: (w) => w > 10,\n  small: (w) => w < 1,\n};", "rules"),
    ("a.js", f"class A {{\n  static {{{JS}}}\n}}", "A.static"),
    ("a.js", f"app.get('/', (req) => {{\n  function f() {{\n  }}{JS}}});", "app.get('/')"),
    ("a.py", "app.add('/big', lambda weight: weight > 10)", "app.add('/big')"),
    ("a.py", "RULES = {\n    'big': lambda weight: weight > 10,\n}", "RULES"),
    ("a.rb", "fee = ->(weight) {\n  weight > 10 ? 9 : 4\n}", "fee"),
    ("a.cpp", f"auto fee = [](Req req) {{{JS}}};", "fee"),
    ("a.c", f"PHP_FUNCTION(fee)\n{{{JS}}}\n", "fee"),
    ("A.java", "enum A {\n  BIG(w -> w > 10),\n  SMALL(w -> w < 1);\n}", "A.BIG()"),
    ("A.java", f"class A {{\n{{\non(req -> {{{JS}}});\n}}\n}}", "A.on()"),
    ("a.rs", f"cfg_if! {{\nif #[cfg(a)] {{\nfail!();\n}} else {{\n{RUST}}}\n}}", "fee"),
    ("a.rs", f"impl A {{\n    wrapped! {{\n{RUST}}}\n}}", "A::fee"),
    ("a.go", "package a\n\nfunc fee(weight int) *bool {\n\treturn new(weight > 10)\n}", "fee"),
    ("A.java", "class A {\nboolean f() {\nreturn p instanceof P.B(int w) && w > 10;\n}\n}", "A.f"),
    ("a.ts", f"export default handler(async (req: Request) => {{{JS}}});", "handler()"),
    ("a.ts", f"class A {{\n  fee = debounce((req: R) => {{{JS}}}, 5);\n}}", "A.fee"),
    ("a.php", f"<?php\nRoute::get('/fee', function ($req) {{{PHP}}});", "Route::get('/fee')"),
    ("a.rb", "class A\n  get '/fee' do\n    weight > 10 ? 9 : 4\n  end\nend", "A::get('/fee')"),
    ("a.go", f"package a\n\nvar fee = Handler(func(weight int) *int {{{GO}\treturn p\n}})", "fee"),
    ("A.java", f"class A {{\n  static final Rule FEE = wrap(req -> {{{JS}}});\n}}", "A.FEE"),
    ("A.cs", f'app.MapGet("/fee", (Parcel req) =>\n{{{JS}}});', 'app.MapGet("/fee")'),
    ("a.rs", "static BIG: Lazy<bool> = Lazy::new(|| {\n    weight() > 10\n});", "BIG"),
    ("a.rs", f"cfg_if::cfg_if! {{\nif #[cfg(unix)] {{\n{RUST}}}\n}}", "fee"),
    (
        "a.rs",
        'mod os {\ncfg_if! {\nif #[cfg(all(a, b = "c"))] {\nuse x::y;\n} else if #[cfg(d)] {\n'
        f"fn fee() {{}}\n}} else {{\nimpl A {{\n{RUST}}}\n}}\n}}\n}}",
        "os::A::fee",
    ),
    ("a.go", f"package a\n\nfunc fee(weight int) *int {{{GO}\treturn new(weight * 2)\n}}", "fee"),
    ("a.go", f"package a\n\nfunc (s S) fee[T any](weight int) *T {{{GO}\treturn p\n}}", "S.fee"),
    ("a.py", f"def fee[T = float](weight: T):\n{PYTHON}", "fee"),
    ("a.py", f"class A[T = int]:\n  def fee(self, weight):\n{PYTHON}", "A.fee"),
    ("a.py", f"def fee(weight):\n    lazy import math\n{PYTHON}", "fee"),
    (
        "A.java",
        f"class A {{\nint fee() {{\nif (p instanceof P.Box(int w)) {{{JS}}}\n}}\n}}",
        "A.fee",
    ),
    ("A.java", f"class A {{\nA(Req req) {{\ncheck(req);\nsuper(req);{JS}}}\n}}", "A.A"),
    ("a.ts", f"function fee(req: R) {{\n  type B<in out T> = T[];{JS}}}", "fee"),
    ("a.php", f"<?php\nfunction fee($req) {{\n  (void) check($req);{PHP}}}", "fee"),
    ("a.rs", RUST.replace("{\n", "{\n    let g = gen { yield become 1; };\n"), "fee"),
]


@pytest.mark.parametrize(("path", "code", "symbol"), FUNCTIONS)
def test_the_fix_is_kept_with_its_line(path, code, symbol):
    result = MemoryHistory({path: code}, {path: code.replace("> 10", ">= 10")}).isolate()
    assert result.dropped == ""
    [line] = result.defect.lines
    assert (result.defect.symbol, result.defect.kind) == (symbol, "boundary")
    assert "> 10" in code.split("\n")[line - 1]


def test_a_named_function_keeps_its_symbol_inside_an_anonymous_one():
    code = f"define(function () {{\nvar base = 1;\nfunction fee(req) {{{JS}}}\n}});"
    defect = MemoryHistory({"a.js": code}, {"a.js": code.replace("> 10", ">= 10")}).isolate().defect
    assert (defect.symbol, defect.start_line) == ("fee", 3)


def test_a_change_to_a_line_that_does_not_parse_is_dropped():
    code = "class A {\nint fee() {\nreturn p instanceof a.b.Box(int w) ? 2 : 1;\n}\n}\n"
    history = MemoryHistory({"A.java": code}, {"A.java": code.replace("? 2", "? 3")})
    assert history.isolate().dropped == "unparsable"


def test_a_function_names_the_lines_that_do_not_parse():
    function = parse_function(language_of("a.py"), f"def fee[T = float](weight):\n{PYTHON}")
    assert function.unparsed == ["def fee[T = float](weight):"]


@pytest.mark.parametrize(("path", "code", "symbol"), FUNCTIONS)
def test_questions_can_be_built_on_it(path, code, symbol):
    message = "Fix the wrong fee charged for a parcel exactly at the limit"
    history = MemoryHistory({path: code}, {path: code.replace("> 10", ">= 10")}, message)
    defect = history.isolate().defect
    context = gather(defect, history)
    build_items(defect, context, None, 0)
    if exhibit := build_exhibit(defect, context, None, 0):
        assert ">= 10" in exhibit.plain.fixed and ">= 10" not in exhibit.plain.faulty
    assert exhibit or defect.before.count("\n") < 3
