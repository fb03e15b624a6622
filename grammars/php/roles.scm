; Names. A variable's name holds its `$`.
[(variable_name) (name) (relative_scope)] @name
(named_type (name) @type)
(qualified_name (name) @label)
(namespace_name (name) @label)
(argument name: (name) @label)
(function_call_expression function: (name) @label)
(object_creation_expression (name) @type)
(binary_expression operator: "instanceof" right: (name) @type)
(member_access_expression object: (_) @member.object name: (name) @member.name) @member
(nullsafe_member_access_expression object: (_) @member.object name: (name) @member.name) @member
(member_call_expression object: (_) @member.object name: (name) @member.name @call.name) @member
(nullsafe_member_call_expression object: (_) @member.object name: (name) @member.name @call.name) @member
(scoped_call_expression scope: (_) @member.object name: (name) @member.name @call.name) @member
(scoped_property_access_expression scope: (_) @member.object name: (variable_name) @member.name) @member
(class_constant_access_expression . (_) @member.object (name) @member.name .) @member
(property_element name: (_) @label)

; Scopes and bindings. A closure that assigns to a variable from its `use` list declares nothing.
[(function_definition) (method_declaration) (anonymous_function) (arrow_function)] @scope
(formal_parameters) @parameters
(simple_parameter name: (_) @parameter)
(variadic_parameter name: (_) @parameter)
(property_promotion_parameter name: (variable_name) @parameter @shorthand)
(simple_parameter type: (_) @declared_type)
(property_promotion_parameter type: (_) @declared_type)
(assignment_expression left: (variable_name) @binding @rebinding)
(reference_assignment_expression left: (variable_name) @binding @rebinding)
(static_variable_declaration name: (_) @binding @rebinding)
(list_literal (variable_name) @binding @rebinding . ["," "]" ")"])
(foreach_statement "as" . [(variable_name) @binding @rebinding (by_ref (variable_name) @binding @rebinding)])
(pair [(variable_name) @binding @rebinding (by_ref (variable_name) @binding @rebinding)])
(catch_clause name: (_) @binding @rebinding)
(global_declaration (variable_name) @nonlocal)
((variable_name) @nonlocal (#match? @nonlocal "^.(?:_[A-Z]+|GLOBALS|http_response_header)$"))
; A closure may be the only place that assigns to such a variable of the function around it.
(anonymous_function_use_clause (by_ref (variable_name) @nonlocal))
[
  (dynamic_variable_name) (include_expression) (include_once_expression) (require_expression)
  (require_once_expression)
] @reflection
(function_call_expression
  function: (_) @reflection (#match? @reflection "^\\W?(?:compact|extract|get_defined_vars|eval)$"))

; Statements
[(compound_statement) (colon_block)] @block
[(if_statement) (switch_statement)] @branch
[(for_statement) (foreach_statement) (while_statement) (do_statement)] @loop
(if_statement condition: (parenthesized_expression (_) @condition))
(else_if_clause condition: (parenthesized_expression (_) @condition))
(while_statement condition: (parenthesized_expression (_) @condition))
(do_statement condition: (parenthesized_expression (_) @condition))
(for_statement condition: (_) @condition)
(conditional_expression condition: (_) @condition body: (_)) @conditional
(try_statement) @try
[(catch_clause) (finally_clause)] @handler
(return_statement) @return
[(throw_expression) (exit_statement)] @throw
((function_call_expression function: (name) @_callee) @throw (#any-of? @_callee "die" "exit" "abort"))
[(break_statement) (continue_statement) (goto_statement)] @jump
(assignment_expression left: (_) @assignment.target "=" @operator right: (_) @assignment.value) @assignment
(reference_assignment_expression
  left: (_) @assignment.target "=" @operator right: (_) @assignment.value) @assignment
(augmented_assignment_expression
  left: (_) @assignment.target operator: _ @operator right: (_) @assignment.value) @assignment
(update_expression argument: (_) @assignment.target) @assignment
(update_expression operator: _ @operator)

; Expressions
[
  (function_call_expression) (member_call_expression) (nullsafe_member_call_expression)
  (scoped_call_expression) (object_creation_expression)
] @call
(arguments) @call.arguments
(function_call_expression function: [(name) @call.name (qualified_name (name) @call.name)])
(object_creation_expression [(name) @call.name (qualified_name (name) @call.name)])
(binary_expression operator: _ @operator) @binary
(unary_op_expression operator: "!") @not
(parenthesized_expression) @group
(subscript_expression) @index
[(array_creation_expression) (list_literal)] @collection
[(string) (encapsed_string) (heredoc) (nowdoc)] @string
[(integer) (float)] @number
[(boolean) (null)] @constant

; What does not bear on behaviour. Declared types do: PHP enforces them.
[(empty_statement) (final_modifier)] @cosmetic
(method_declaration (visibility_modifier) @cosmetic)
(qualified_name . "\\" @cosmetic . (name))
((attribute_group) @cosmetic
  (#match? @cosmetic "^#\\[\\W?(?:Override|ReturnTypeWillChange|Pure|Deprecated)\\]$"))
