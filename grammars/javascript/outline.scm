; TypeScript shares this file. What its grammar lacks is in untyped/ and jsx/.

(function_declaration name: (_) @function.name) @function
(generator_function_declaration name: (_) @function.name) @function
(class_body (method_definition name: (_) @function.name) @function)
(class_static_block "static" @function.name) @function
(export_statement "default" @function.name value: [(arrow_function) (function_expression)]) @function

; At the top of a file a name also stands for a function in a wrapper: `const A = memo(() => {})`.
(program
  (_ (variable_declarator
    name: (identifier) @function.name
    value: [
      (arrow_function) (function_expression) (generator_function)
      (call_expression arguments: (arguments [(arrow_function) (function_expression)] .))
    ]) @function))
(export_statement
  (_ (variable_declarator
    name: (identifier) @function.name
    value: [
      (arrow_function) (function_expression) (generator_function)
      (call_expression arguments: (arguments [(arrow_function) (function_expression)] .))
    ]) @function))

; Elsewhere a function of one line is only a part of the code around it.
((variable_declarator
  name: (identifier) @function.name
  value: [(arrow_function) (function_expression) (generator_function)]) @function
  (#match? @function "\n"))
((assignment_expression
  left: [
    (identifier) @function.name
    (member_expression
      object: [(this) (identifier) @function.owner (member_expression) @function.owner]
      property: (_) @function.name)
    (subscript_expression) @function.name
  ]
  right: [(arrow_function) (function_expression) (generator_function)]) @function
  (#match? @function "\n")
  (#not-match? @function "^module\\.exports = (?:async )?function \\w"))
((assignment_expression
  left: (member_expression) @_target right: (function_expression name: (_) @function.name)) @function
  (#eq? @_target "module.exports"))
((pair
  key: (_) @function.name
  value: [(arrow_function) (function_expression) (generator_function)]) @function
  (#match? @function "\n"))
(object (method_definition name: (_) @function.name) @function (#match? @function "\n"))
(return_statement (function_expression name: (_) @function.name) @function)
(program
  (expression_statement
    [
      (call_expression (arguments (function_expression name: (_) @function.name) @function))
      (assignment_expression
        right: (call_expression (arguments (function_expression name: (_) @function.name) @function)))
    ]))

(class_declaration name: (_) @container.name) @container
(class name: (_) @container.name) @container
(variable_declarator name: (identifier) @container.name value: [(object) (class !name)]) @container

((call_expression
  function: [(identifier) (member_expression) (call_expression)] @_callee
  arguments: (arguments . (_) @test.name [(arrow_function) (function_expression)])) @test
  (#match? @_callee "^(?:\\w+\\.)?(?:it|test|specify)(?:$|\\.(?:only|each|for|concurrent|serial|skipIf|runIf)\\b)"))
; The table of cases for a lint rule.
((call_expression
  function: (member_expression) @_callee
  arguments: (arguments . (string) @test.name (object) .)) @test
  (#match? @_callee "[tT]ester\\w*\\.run$"))
((call_expression
  function: (identifier) @_callee
  arguments: (arguments . (string) @container.name)) @container
  (#any-of? @_callee "describe" "suite"))

(import_statement) @import
(export_statement source: (_)) @import
(program
  (_ . (variable_declarator
    value: [
      (call_expression function: (identifier) @_callee)
      (member_expression object: (call_expression function: (identifier) @_callee))
    ]) .) @import
  (#eq? @_callee "require"))

(comment) @comment

[(arrow_function) (function_expression) (generator_function)] @callback
