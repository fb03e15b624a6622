; C++ reads these queries too, so they name only nodes that both grammars have.
(function_definition declarator: [
  (function_declarator declarator: (_) @function.name)
  (pointer_declarator declarator: (function_declarator declarator: (_) @function.name))
  (pointer_declarator
    declarator: (pointer_declarator declarator: (function_declarator declarator: (_) @function.name)))
] body: (_)
  (#not-match? @function.name "^([A-Z_]*TEST[A-Z_]*|if|for|while|switch|catch)$")) @function

; A macro that writes the heading: PHP_FUNCTION(name) { ... }
((function_definition
  type: (_) @_macro declarator: (parenthesized_declarator (identifier) @function.name)) @function
  (#match? @_macro "^[A-Z][A-Z_0-9]+$")
  (#not-match? @_macro "TEST"))

; TEST(name) and TEST(suite, name)
((function_definition
  declarator: (function_declarator
    declarator: (identifier) @_macro parameters: (parameter_list (_) @test.name .))) @test
  (#match? @_macro "^[A-Z_]*TEST[A-Z_]*$"))
((function_definition
  type: (_) @_macro declarator: (parenthesized_declarator (_) @test.name)) @test
  (#match? @_macro "^[A-Z_]*TEST[A-Z_]*$"))

(preproc_include) @import
(comment) @comment
