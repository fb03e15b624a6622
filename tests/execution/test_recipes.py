"""A project that its own commands build, with the real cmake."""

import pytest

from builder._records import Recipe
from tests.support.repos import Repository

pytestmark = pytest.mark.integration


def test_a_c_project_with_its_own_commands(tmp_path, prove):
    faulty = "int last(int *items, int size) {\n    return items[size - 2];\n}\n"
    fixed = faulty.replace("- 2", "- 1")
    build = "cmake_minimum_required(VERSION 3.21)\nproject(paging C)\nenable_testing()\n"
    build += "add_executable(last tests/last.c paging.c)\nadd_test(NAME last COMMAND last)\n"
    test = "#include <stdio.h>\nint last(int *, int);\nint main(void) {\n"
    test += '    int got = last((int[]){7, 8, 9}, 3);\n    printf("got %d", got);\n'
    test += "    return got != 9;\n}\n"
    repository = Repository(tmp_path / "repo")
    repository.commit("Add paging", {"CMakeLists.txt": build, "paging.c": faulty})
    repository.commit("Fix wrong last item", {"paging.c": fixed, "tests/last.c": test})
    recipe = Recipe(
        install="cmake -B build",
        test="cmake -B build && cmake --build build && ctest --test-dir build --output-junit"
        " junit.xml",
        results="build/junit.xml",
    )
    proving = prove(repository, recipe)
    assert [case.failure for case in proving.proof.fail_to_pass] == ["got 8"]
    assert proving.outcome("- 1", "- 3").text == "got 7"
    assert proving.outcome("size -", "absent -").status == "broken"
