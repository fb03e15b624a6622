(function_declaration name: (identifier) @function.name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: [
    (type_identifier) @function.owner
    (generic_type type: (type_identifier) @function.owner)
    (pointer_type (type_identifier) @function.owner)
    (pointer_type (generic_type type: (type_identifier) @function.owner))
  ]))
  name: (field_identifier) @function.name) @function
(var_declaration
  (var_spec name: (identifier) @function.name value: (expression_list . (func_literal) .))) @function
; An entry of a table or a command that is declared outside any function.
(source_file (var_declaration (var_spec value: (expression_list [
  (composite_literal body: (literal_value
    (keyed_element key: (literal_element (_) @function.name) value: (literal_element (func_literal))) @function))
  (unary_expression operand: (composite_literal body: (literal_value
    (keyed_element key: (literal_element (_) @function.name) value: (literal_element (func_literal))) @function)))
]))))
(source_file (var_declaration (var_spec
  name: (identifier) @container.name
  value: (expression_list [(composite_literal) (unary_expression)])) @container))

((function_declaration name: (identifier) @test.name parameters: (parameter_list) @_parameters) @test
  (#match? @test.name "^(Test|Fuzz)")
  (#match? @_parameters "\\*\\w+\\.[TF]\\)"))

[(package_clause) (import_declaration)] @import
(comment) @comment

(func_literal) @callback
