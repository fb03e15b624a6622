import pytest

from builder._execution.checkout import Checkout
from builder._execution.ecosystems.gradle.scripts import Scripts
from builder._execution.ecosystems.java.build import Compilation
from builder._execution.ecosystems.java.runner import missing_libraries
from builder._execution.ecosystems.java.sources import needed_by
from builder._execution.ecosystems.maven import needed_jdk
from tests.support.repos import Repository
from tests.support.sandbox import needs_sandbox

SOURCE = "core/src/main/java/shop/Paging.java"
FAULTY = """\
package shop;

public class Paging {
    public static int last(int[] items) {
        int index = items.length;
        return items[index];
    }
}
"""
FIXED = FAULTY.replace("length", "length - 1")
TEST = "app/src/test/java/shop/PagingTest.java"
TESTS = """\
package shop;

import IMPORT;

public class PagingTest {
    @Test
    public void findsTheLast() {
        int last = Paging.last(new int[] {1, 2, 3});
        assert last == 3 : "got " + last;
    }

    @Test
    public void hasItsSettings() {
        assert System.getProperty("colour").equals("red") && System.getenv("SIZE").equals("9");
    }
}
"""
FRAMEWORKS = {
    "org.junit.jupiter.api.Test": "org.junit.jupiter:junit-jupiter-api:5.11.4",
    "org.junit.Test": "junit:junit:4.13.2",
    "org.testng.annotations.Test": "org.testng:testng:7.10.2",
}
PARENT = """\
<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>
<properties><maven.compiler.source>11</maven.compiler.source>
<maven.compiler.target>11</maven.compiler.target><shade>red</shade></properties>
<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><configuration>
<argLine>@{unset} -Dcolour=${shade}</argLine>
<environmentVariables><SIZE>9</SIZE></environmentVariables>
</configuration></plugin></plugins></build>
"""


def named(coordinates):
    pairs = zip(("groupId", "artifactId", "version"), coordinates.split(":"), strict=True)
    return "".join(f"<{name}>{value}</{name}>" for name, value in pairs)


def pom(name, body):
    parent = f"<parent>{named('shop:all:1')}</parent>" * (name != "all")
    own = named(f"shop:{name}:1")
    return f"<project><modelVersion>4.0.0</modelVersion>{parent}{own}{body}</project>"


def maven_files(library):
    needs = "".join(f"<dependency>{named(each)}</dependency>" for each in (library, "shop:core:1"))
    return {
        "pom.xml": pom("all", PARENT),
        "core/pom.xml": pom("core", ""),
        "app/pom.xml": pom("app", f"<dependencies>{needs}</dependencies>"),
    }


def gradle_files(library):
    return {
        "settings.gradle": "include 'core', 'app'\n",
        "core/build.gradle": "plugins { id 'java-library' }\n",
        "app/build.gradle": "plugins { id 'java' }\nrepositories { mavenCentral() }\n"
        f"dependencies {{ implementation project(':core'); testImplementation '{library}' }}\n"
        "test { systemProperty 'colour', 'red'; environment 'SIZE', '9' }\n",
    }


def gradle_files_with_own_folders(library):
    """Only Gradle itself can tell where the class that the faulty one needs comes from."""
    script = "plugins { id 'java-library' }\nsourceSets.main.java.srcDir 'made'\n"
    return gradle_files(library) | {
        "core/build.gradle": script,
        "core/made/shop/Made.java": "package shop;\nclass Made {}\n",
        "core/src/main/java/shop/Part.java": "package shop;\nclass Part extends Made {}\n",
    }


CATALOG = """\
[versions]
json = "2.1"
[libraries]
json-core = { module = "j:core", version.ref = "json" }
json-yaml = { group = "j", name = "yaml", version = { strictly = "2.2" } }
unit-bom = "u.v:bom:5"
[bundles]
json = ["json-core", "json-yaml"]
"""


@pytest.mark.parametrize(
    ("script", "libraries"),
    [
        ("api 'a:b:1'\ntestImplementation(\"a:b:1.10\")\n// api 'c:d:1'", ["a:b:1.10"]),
        ("api group: 'a', name: 'b', version: '1'\njmhImplementation 'c:d:1'", ["a:b:1"]),
        ('ext { bVersion = "2" }\napi "a:b:$bVersion",\n "c:d:${shared}"', ["a:b:2", "c:d:7"]),
        ('versions = [b: "3"]\ndeps = [b: "a:b:${versions.b}"]\napi deps.b', ["a:b:3"]),
        ("api(libs.json.core) { exclude 'x:y:1' }", ["j:core:2.1"]),
        ("api(libs.bundles.json)", ["j:core:2.1", "j:yaml:2.2"]),
        ("api(platform(libs.unit.bom))\napi 'u.v.w:a'\napi 'x:y'", ["u.v.w:a", "u.v:bom:5:bom"]),
        ('mapOf("b-c" to "4")\napi("a:b:${deps["b-c"]}")', ["a:b:4"]),
        ('val v: String = "5"\napi(group = "a", name = "b", version = v)', ["a:b:5"]),
        ('api("a", "b", "6")\napi("c", "d", shared)', ["a:b:6", "c:d:7"]),
        ("libs = [b: 'a:b:1', t: [\n'c:d:2',\n'e:f:3']]\napi libs.t // libs.b", ["c:d:2", "e:f:3"]),
        ("dependencies { api 'a:b:' + shared; api(\n'c:d:1'\n) }", ["a:b:7", "c:d:1"]),
        ('api("a:b:${libs.versions.json.get()}")', ["a:b:2.1"]),
        ('add("api", libs.findLibrary("json-core").get())', ["j:core:2.1"]),
        ("api 'a:b:$unknown'\napi libs.absent\napi '<a>:b:1'", []),
    ],
)
def test_the_libraries_that_gradles_scripts_name(tmp_path, script, libraries):
    checkout = Checkout(tmp_path)
    files = {"gradle/libs.versions.toml": CATALOG, "gradle.properties": "shared=7\n"}
    checkout.switch({path: t.encode() for path, t in (files | {"a/build.gradle": script}).items()})
    assert Scripts(checkout, "").libraries(["a"]) == libraries


def test_a_gradle_module_needs_the_java_of_the_scripts_that_it_leads_to(tmp_path):
    files = {
        "a/build.gradle": "plugins { id 'shop.library' }\nif (JavaVersion.VERSION_24) {}",
        "b/build.gradle": "options.release = 21\njavadoc { JavaLanguageVersion.of(25) }",
        "buildSrc/shop.library.gradle": "plugins { id 'shop.base' }",
        "buildSrc/shop.base.gradle": "sourceCompatibility = '11'",
    }
    (checkout := Checkout(tmp_path)).switch({path: text.encode() for path, text in files.items()})
    scripts = Scripts(checkout, "")
    assert [scripts.release(modules) for modules in (["a"], ["a", "b"], [])] == [11, 21, 0]


def test_a_gradle_module_may_use_the_tests_of_another(tmp_path):
    script = "api project(':b')\ntestImplementation project(':c').sourceSets.test.output"
    files = {"a/build.gradle": script.encode(), "b/build.gradle": b"", "c/build.gradle": b""}
    (checkout := Checkout(tmp_path)).switch(files)
    scripts = Scripts(checkout, "")
    assert (scripts.siblings("a"), scripts.shared_tests("a")) == (["b", "c"], ["c"])


def test_the_jdk_is_the_newest_that_is_asked_for_outside_profiles():
    poms = [
        "<source>1.8</source><profiles><release>25</release></profiles>",
        "<release>11</release>",
    ]
    assert needed_jdk(poms) == 11
    assert needed_jdk(["<requireJavaVersion>\n<version>[21,)</version>"]) == 21


def test_modules_go_on_the_class_path_and_lints_go():
    words = "-d out -cp a: --module-path b -Werror --release 11 module-info.java A.java"
    assert Compilation.read(words.split()) == Compilation(
        ("A.java",), ("--release", "11"), ("a", "b"), "out"
    )


def test_only_the_tests_that_are_led_to_are_compiled():
    texts = {
        "A.java": "/** See D. */ extends B",
        "B.java": '"x.C#cases"',
        "C.java": "",
        "D.java": "",
    }
    assert needed_by(["A.java"], texts) == {"A.java", "B.java", "C.java"}


def test_the_launcher_has_the_version_of_the_projects_junit():
    jars = ["/junit-platform-commons-1.9.3.jar", "/junit-jupiter-api-5.9.3.jar"]
    found = missing_libraries("BuilderPlatform", [*jars, "/junit-jupiter-engine-5.9.3.jar"])
    assert found == ["org.junit.platform:junit-platform-launcher:1.9.3"]


@pytest.mark.integration
@needs_sandbox
@pytest.mark.parametrize(
    ("files", "annotation"),
    [
        *((maven_files, each) for each in FRAMEWORKS),
        (gradle_files, "org.junit.jupiter.api.Test"),
        (gradle_files_with_own_folders, "org.junit.Test"),
    ],
)
def test_a_fix_in_one_module_and_its_test_in_another(tmp_path, prove, files, annotation):
    repository = Repository(tmp_path / "project")
    repository.commit("Add paging", {**files(FRAMEWORKS[annotation]), SOURCE: FAULTY})
    repository.commit(
        "Fix a crash in last", {SOURCE: FIXED, TEST: TESTS.replace("IMPORT", annotation)}
    )
    proving = prove(repository)
    [case] = proving.proof.fail_to_pass
    assert case.test == f"{TEST}::PagingTest.findsTheLast"
    assert case.failure.startswith("java.lang.ArrayIndexOutOfBoundsException: Index 3")

    wrong = proving.outcome("- 1", "- 2")
    assert wrong.text == "java.lang.AssertionError: got 2"
    assert wrong.line == 'assert last == 3 : "got " + last;'
    assert proving.outcome("- 1", "+ -1").status == "passed"
    assert proving.outcome("- 1", "- missing").status == "broken"
    # The tests were compiled against the fix, and must not fail for want of its method.
    assert proving.outcome("int last(", "int renamed(").status == "broken"
    workspace = proving.workspace
    tests = sorted(workspace.neighbours(), key=lambda each: each.test)
    ends = ("while (index > 0) {}", "System.exit(3)")
    runs = workspace.run([proving.mutant("- 1", f"- 1; {end}") for end in ends], tests)
    assert [run.outcome.status for run in runs] == ["hung", "passed", "failed", "passed"]
    versions = [proving.table.fix, proving.table.bug]
    last, other, crash, _ = workspace.run(versions, tests, trace=True)
    assert last.reached[SOURCE] == (5, 6)
    assert 6 in crash.reached[SOURCE]
    assert SOURCE not in other.reached
