; These add to the queries of C.
(function_definition declarator: [
  (reference_declarator (function_declarator declarator: (_) @function.name))
  (operator_cast type: (_) @function.name)
  (qualified_identifier scope: (_) @function.owner name: (operator_cast type: (_) @function.name))
] body: (_)) @function
(template_declaration (function_definition declarator: [
  (function_declarator declarator: (_) @function.name)
  (pointer_declarator declarator: (function_declarator declarator: (_) @function.name))
  (reference_declarator (function_declarator declarator: (_) @function.name))
  (operator_cast type: (_) @function.name)
] body: (_))) @function

(namespace_definition name: (_) @container.name) @container
(class_specifier name: [(type_identifier) @container.name (template_type name: (_) @container.name)] body: (_)) @container
(struct_specifier name: [(type_identifier) @container.name (template_type name: (_) @container.name)] body: (_)) @container

; TEST_CASE("name") { ... } is read as a call and then a block.
((expression_statement
  (call_expression function: (identifier) @_macro arguments: (argument_list . (_) @test.name)))
  . (compound_statement) @test
  (#match? @_macro "TEST|SCENARIO"))

(using_declaration) @import

(lambda_expression) @callback
