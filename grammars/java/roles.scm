; Names. Methods and variables do not share names, so a bare callee is a label.
[(identifier) (this)] @name
[(type_identifier) (integral_type) (floating_point_type) (boolean_type)] @name @type
(field_access object: (_) @member.object field: (_) @member.name) @member
(method_invocation object: (_) @member.object name: (_) @member.name) @member
(method_invocation !object name: (_) @label)
(method_reference "::" (identifier) @label)
(labeled_statement (identifier) @label)
(break_statement (identifier) @label)
(continue_statement (identifier) @label)
(element_value_pair key: (_) @label)
(marker_annotation name: (_) @type)
(annotation name: (_) @type)
(record_pattern . (identifier) @type)

; Scopes and bindings
[
  (method_declaration) (constructor_declaration) (lambda_expression) (block) (switch_block)
  (switch_rule) (for_statement) (enhanced_for_statement) (catch_clause)
  (try_with_resources_statement)
] @scope
[(formal_parameters) (inferred_parameters)] @parameters
(formal_parameter name: (identifier) @parameter)
(spread_parameter (variable_declarator name: (identifier) @parameter))
(inferred_parameters (identifier) @parameter)
(lambda_expression parameters: (identifier) @parameter)
(local_variable_declaration declarator: (variable_declarator name: (identifier) @binding))
(enhanced_for_statement name: (identifier) @binding value: (_) @outside)
(resource name: (identifier) @binding)
(catch_formal_parameter (catch_type) @declared_type name: (identifier) @binding)
(instanceof_expression right: (_) @declared_type name: (identifier) @binding)
(type_pattern (_) @declared_type . (identifier) @binding)
(record_pattern_component (identifier) @binding)
(field_declaration declarator: (variable_declarator name: (identifier) @nonlocal))
(formal_parameter type: (_) @declared_type !dimensions)
(local_variable_declaration type: (_) @declared_type (#not-eq? @declared_type "var"))
(enhanced_for_statement type: (_) @declared_type (#not-eq? @declared_type "var"))
(resource type: (_) @declared_type (#not-eq? @declared_type "var"))

; Statements
[(block) (constructor_body)] @block
[(if_statement) (switch_expression)] @branch
[(for_statement) (enhanced_for_statement) (while_statement) (do_statement)] @loop
(if_statement condition: (parenthesized_expression (_) @condition))
(while_statement condition: (parenthesized_expression (_) @condition))
(do_statement condition: (parenthesized_expression (_) @condition))
(for_statement condition: (_) @condition)
(guard (_) @condition)
(ternary_expression condition: (_) @condition) @conditional
[(try_statement) (try_with_resources_statement)] @try
[(catch_clause) (finally_clause)] @handler
[(return_statement) (yield_statement)] @return
(throw_statement) @throw
((method_invocation object: (identifier) @_owner name: (_) @_name) @throw
  (#eq? @_owner "System") (#eq? @_name "exit"))
[(break_statement) (continue_statement)] @jump
(variable_declarator name: (_) @assignment.target "=" @operator value: (_) @assignment.value) @assignment
(assignment_expression
  left: (_) @assignment.target operator: _ @operator right: (_) @assignment.value) @assignment
(update_expression (_) @assignment.target) @assignment
(update_expression ["++" "--"] @operator)

; Expressions
(method_invocation name: (_) @call.name) @call
[(object_creation_expression) (explicit_constructor_invocation)] @call
(object_creation_expression
  type: [
    (type_identifier) @call.name
    (scoped_type_identifier (type_identifier) @call.name .)
    (generic_type
      [(type_identifier) @call.name (scoped_type_identifier (type_identifier) @call.name .)])
  ])
(argument_list) @call.arguments
(binary_expression operator: _ @operator) @binary
(unary_expression operator: "!") @not
(parenthesized_expression) @group
(array_access) @index
(array_initializer) @collection
[(string_literal) (character_literal)] @string
[
  (decimal_integer_literal) (hex_integer_literal) (octal_integer_literal) (binary_integer_literal)
  (decimal_floating_point_literal) (hex_floating_point_literal)
] @number
[(true) (false) (null_literal)] @constant

; What does not bear on behaviour. Type arguments are erased before the code runs.
[(throws) (type_arguments) (type_parameters)] @cosmetic
(modifiers ["final" "public" "protected" "private" "static"] @cosmetic)
(modifiers
  [(marker_annotation name: (_) @_mark) (annotation name: (_) @_mark)] @cosmetic
  (#match? @_mark "^(?:Override|Deprecated|Suppress\\w+|SafeVarargs|VisibleForTesting|Nullable|No[nt][Nn]ull|CheckForNull|CanIgnoreReturnValue|CheckReturnValue|Contract)$"))
