; These add to the queries of C.

; Names
[(this) (namespace_identifier)] @name
(namespace_identifier) @type
(qualified_identifier scope: (_) @member.object name: (identifier) @member.name) @member
(qualified_identifier !scope name: (identifier) @label)
(qualified_identifier name: (template_function name: (identifier) @member.name))
(field_initializer (field_identifier) @label)
(destructor_name (identifier) @label)
(field_expression argument: (_) @member.object field: (template_method name: (_) @member.name)) @member
; `Lock lock(mutex);` is read as the declaration of a function that takes a type.
(declaration declarator: (function_declarator parameters: (_) @shorthand))
(template_argument_list (type_descriptor declarator: (_) @shorthand))

; Scopes and bindings
[(lambda_expression) (for_range_loop) (if_statement) (while_statement) (switch_statement) (catch_clause)] @scope
(parameter_declaration declarator: (reference_declarator (identifier) @parameter))
(parameter_declaration declarator: (pointer_declarator (reference_declarator (identifier) @parameter)))
(optional_parameter_declaration type: (_) @declared_type declarator: [
  (identifier) @parameter
  (pointer_declarator (identifier) @parameter)
  (reference_declarator (identifier) @parameter)
])
(variadic_declarator (identifier) @parameter)
(reference_declarator (identifier) @binding)
(structured_binding_declarator (identifier) @binding)
(for_range_loop declarator: (identifier) @binding)
(for_range_loop type: (_) @declared_type right: (_) @outside)
(declaration declarator: (function_declarator declarator: (identifier) @binding))
(lambda_capture_initializer left: (identifier) @binding right: (_) @outside)

; Statements
(for_range_loop body: (compound_statement) @block)
(lambda_expression body: (compound_statement) @block)
(try_statement body: (compound_statement) @block) @try
(catch_clause body: (compound_statement) @block) @handler
(for_range_loop) @loop
(co_return_statement) @return
(throw_statement) @throw
((call_expression function: (identifier) @_macro) @throw (#match? @_macro "^([A-Z]+_)*THROW$"))

; Expressions
(call_expression function: [
  (template_function name: (_) @call.name)
  (field_expression field: (template_method name: (_) @call.name))
  (qualified_identifier name: [
    (identifier) @call.name
    (template_function name: (_) @call.name)
    (qualified_identifier name: [(identifier) @call.name (template_function name: (_) @call.name)])
  ])
])
(new_expression arguments: (argument_list) @call.arguments) @call
(new_expression type: (type_identifier) @call.name)
(unary_expression operator: "not") @not
(raw_string_literal) @string
(user_defined_literal (number_literal)) @number

; What does not bear on behaviour
[(virtual_specifier) (explicit_function_specifier)] @cosmetic
(static_assert_declaration) @cosmetic @shorthand
