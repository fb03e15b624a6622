(method_declaration name: (identifier) @function.name body: (_)) @function
(local_function_statement name: (identifier) @function.name) @function
(constructor_declaration name: (identifier) @function.name) @function
(destructor_declaration name: (identifier) @function.name) @function
(operator_declaration operator: _ @function.name) @function
(conversion_operator_declaration "operator" @function.name) @function
(indexer_declaration "this" @function.name) @function
(event_declaration name: (identifier) @function.name) @function
; A property and its accessors are one function, unless it has no code.
(property_declaration name: (identifier) @function.name value: (arrow_expression_clause)) @function
(property_declaration
  name: (identifier) @function.name accessors: (accessor_list (accessor_declaration body: (_)))) @function
(field_declaration
  (variable_declaration
    (variable_declarator name: (identifier) @function.name (lambda_expression)))) @function

(class_declaration name: (identifier) @container.name) @container
(struct_declaration name: (identifier) @container.name) @container
(record_declaration name: (identifier) @container.name) @container
(interface_declaration name: (identifier) @container.name) @container

((method_declaration (attribute_list (attribute name: (_) @_mark)) name: (identifier) @test.name) @test
  (#match? @_mark "(?:Fact|Theory|Test|TestCase|TestCaseSource|TestMethod)$"))

[(using_directive) (preproc_region) (preproc_endregion) (preproc_pragma) (preproc_nullable)] @import

[(comment) (documentation_comment)] @comment

[(lambda_expression) (anonymous_method_expression)] @callback
