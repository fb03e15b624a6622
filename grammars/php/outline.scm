(function_definition name: (name) @function.name) @function
(method_declaration name: (name) @function.name body: (_)) @function
(property_declaration
  (property_element name: (_) @function.name) (property_hook_list (property_hook body: (_)))) @function
; Inside a function, a closure in a variable shares that function's variables and is a part of it.
(program
  (expression_statement
    (assignment_expression
      left: (variable_name) @function.name right: [(anonymous_function) (arrow_function)]) @function))
((array_element_initializer . (string) @function.name (anonymous_function)) @function
  (#match? @function "\n"))

(class_declaration name: (name) @container.name) @container
(trait_declaration name: (name) @container.name) @container
(enum_declaration name: (name) @container.name) @container

; PHPUnit and Pest
((method_declaration name: (name) @test.name parameters: (_) @_parameters body: (_)) @test
  (#match? @test.name "^test[A-Z_0-9]")
  (#eq? @_parameters "()"))
((method_declaration attributes: (_) @_marks name: (name) @test.name) @test
  (#match? @_marks "\\b(?:Test|TestWith|DataProvider)\\b"))
((function_call_expression
  function: (name) @_callee
  arguments: (arguments
    . (argument [(string) (encapsed_string)] @test.name)
    . (argument [(anonymous_function) (arrow_function)]))) @test
  (#any-of? @_callee "it" "test"))

[(namespace_use_declaration) (namespace_definition !body)] @import

(comment) @comment

[(anonymous_function) (arrow_function)] @callback
