(method name: (_) @function.name) @function
(singleton_method name: (_) @function.name) @function
((call method: (identifier) @_definer arguments: (argument_list . (_) @function.name) block: (_)) @function
  (#any-of? @_definer "define_method" "define_singleton_method"))
(assignment left: (constant) @function.name right: (lambda)) @function
((assignment left: (constant) @function.name right: (call method: (identifier) @_maker block: (_))) @function
  (#any-of? @_maker "lambda" "proc"))
(class name: (_) @container.name) @container
(module name: (_) @container.name) @container

((method name: (identifier) @test.name) @test (#match? @test.name "^test_"))
((call !receiver method: (identifier) @_case arguments: (argument_list . [(string) (chained_string) (binary)] @test.name) block: (_)) @test
  (#any-of? @_case "it" "specify" "example" "scenario" "test" "should"))
((call !receiver method: (identifier) @test.name !arguments block: (_)) @test
  (#any-of? @test.name "it" "specify"))
((call !receiver method: (identifier) @_case arguments: (argument_list . (string) @test.name)) @test
  (#any-of? @_case "it_behaves_like" "include_examples"))

((call !receiver method: (identifier) @_loader) @import
  (#any-of? @_loader "require" "require_relative" "autoload" "private_constant"))
((body_statement (identifier) @import) (#any-of? @import "private" "protected" "public"))
(comment) @comment

(call block: (_) @callback)
(lambda) @callback
