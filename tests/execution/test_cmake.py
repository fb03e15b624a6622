import pytest

from builder._execution.ecosystems.cmake.runner import cases
from tests.support.repos import Repository
from tests.support.sandbox import needs_sandbox

LISTS = """\
cmake_minimum_required(VERSION 3.16)
project(paging C)
option(${PROJECT_NAME}_BUILD_TESTS "Build the tests" OFF)
add_library(paging src/paging.c)
if(${PROJECT_NAME}_BUILD_TESTS)
  enable_testing()
  add_executable(check tests/test_paging.c)
  target_link_libraries(check paging)
  add_test(NAME last COMMAND check 3)
endif()
"""
FAULTY = """\
int last(const int *items, int count) {
    int index = count - 2;
    return items[index];
}
"""
TEST = """\
#include <stdio.h>
#include <stdlib.h>
int last(const int *items, int count);

int main(int count, char **arguments) {
    int items[] = {1, 2, 3};
    printf("got %d\\n", last(items, 3));
    return last(items, 3) != atoi(arguments[1]);
}
"""


def test_each_case_of_a_framework_can_be_run_alone():
    assert dict(cases('TEST_CASE("a, b", "[tag]") {}')) == {"a, b": r"a\, b"}
    assert dict(cases("TEST_F(Sums,\n  Empty) {}"))["Sums.Empty"].startswith(
        "--gtest_filter=Sums.Empty:"
    )


@pytest.mark.integration
@needs_sandbox
def test_a_project_whose_tests_are_off_by_default(tmp_path, prove):
    repository = Repository(tmp_path / "project")
    repository.commit("Add paging", {"CMakeLists.txt": LISTS, "src/paging.c": FAULTY})
    fix = {"src/paging.c": FAULTY.replace("- 2", "- 1"), "tests/test_paging.c": TEST}
    repository.commit("Fix off-by-one in last", fix)
    proving = prove(repository)
    [case] = proving.proof.fail_to_pass
    assert (case.test, case.failure) == ("tests/test_paging.c::last", "got 2")
    assert proving.outcome("- 1", "- 3").text == "got 1"
    assert proving.outcome("- 1", "+ -1").status == "passed"
    assert proving.outcome("- 1", "- missing").status == "broken"
