; Names
[(identifier) (field_identifier) (shorthand_field_identifier) (type_identifier) (self)] @name
[(type_identifier) (primitive_type)] @type
(field_initializer field: (_) @label)
(field_pattern name: (field_identifier) @label)
(field_declaration name: (_) @label)
[(label) (lifetime)] @name @label
(scoped_identifier path: (_) @member.object @type name: (_) @member.name) @member
(scoped_identifier !path name: (_) @label)
(scoped_type_identifier (identifier) @label)
(macro_invocation macro: (identifier) @label)
(attribute (identifier) @label)
(field_expression value: (_) @member.object field: (_) @member.name) @member
(shorthand_field_initializer (identifier) @shorthand)
(shorthand_field_identifier) @binding @shorthand
; A `let` that may be compiled out has to keep the name that it shadows.
((attribute_item) @_mark . (let_declaration pattern: (_) @shorthand) (#match? @_mark "^#\\[cfg\\("))
([(string_literal) (raw_string_literal)] @shorthand (#match? @shorthand "\\{[a-z_]|\\w\\$"))

; A macro's arguments are bare tokens, so only its neighbours tell what a name is.
(token_tree "." . (identifier) @member.name)
(token_tree "::" . (identifier) @member.name)
(token_tree (identifier) @shorthand . ["::" ":" "!" "="])
(token_tree "{" (identifier) @shorthand . ["," "}"])
(macro_invocation macro: (identifier) @_name (token_tree) @shorthand (#eq? @_name "stringify"))

; Scopes and bindings. A name in a pattern binds unless it is a constant or a variant.
[
  (function_item) (closure_expression) (block) (match_arm) (if_expression) (while_expression)
  (for_expression)
] @scope
[(parameters) (closure_parameters)] @parameters
(parameter pattern: (identifier) @parameter type: (_) @declared_type)
(closure_parameters (identifier) @parameter)
(let_declaration pattern: (identifier) type: (_) @declared_type)
(let_declaration pattern: (identifier) @binding)
(for_expression pattern: (identifier) @binding)
(mut_pattern (identifier) @binding)
(ref_pattern (identifier) @binding)
(captured_pattern . (identifier) @binding)
((let_condition pattern: (identifier) @binding) (#match? @binding "^[a-z_]"))
((match_pattern . (identifier) @binding) (#match? @binding "^[a-z_]"))
((field_pattern pattern: (identifier) @binding) (#match? @binding "^[a-z_]"))
((tuple_pattern (identifier) @binding) (#match? @binding "^[a-z_]"))
((tuple_struct_pattern "(" (identifier) @binding) (#match? @binding "^[a-z_]"))
((slice_pattern (identifier) @binding) (#match? @binding "^[a-z_]"))
((reference_pattern (identifier) @binding) (#match? @binding "^[a-z_]"))
((or_pattern (identifier) @binding) (#match? @binding "^[a-z_]"))
(let_declaration value: (_) @outside)
(let_declaration alternative: (_) @outside)
(let_condition value: (_) @outside)
(for_expression value: (_) @outside)
(if_expression alternative: (_) @outside)

; Statements
(block) @block
[(if_expression) (match_expression)] @branch
(let_declaration alternative: (_)) @branch
[(for_expression) (while_expression) (loop_expression)] @loop
(if_expression condition: (_) @condition)
(while_expression condition: (_) @condition)
(match_pattern condition: (_) @condition)
(return_expression) @return
((macro_invocation macro: (identifier) @_name) @throw
  (#any-of? @_name "panic" "unreachable" "unimplemented" "todo" "bail"))
((call_expression function: (scoped_identifier) @_callee) @throw
  (#match? @_callee "(process::(exit|abort)|resume_unwind)$"))
[(break_expression) (continue_expression)] @jump
(let_declaration pattern: (_) @assignment.target "=" @operator value: (_) @assignment.value) @assignment
(assignment_expression
  left: (_) @assignment.target "=" @operator right: (_) @assignment.value) @assignment
(compound_assignment_expr
  left: (_) @assignment.target operator: _ @operator right: (_) @assignment.value) @assignment

; A block's last expression is its value, and may be the function's.
(block (_expression) @result)
(function_item return_type: (_) body: (block (_expression) @return))
(function_item return_type: (_) body: (block (expression_statement (_) @result) .))
(function_item return_type: (_) body: (block (expression_statement [
  (if_expression consequence: (block (_expression) @return))
  (if_expression alternative: (else_clause (block (_expression) @return)))
  (match_expression body: (match_block (match_arm value: (block (_expression) @return))))
]) .))

; Expressions
(call_expression arguments: (_) @call.arguments) @call
(call_expression function: (identifier) @call.name)
(call_expression function: (field_expression field: (_) @call.name))
(call_expression function: (scoped_identifier name: (_) @call.name))
(generic_function function: [
  (identifier) @call.name
  (field_expression field: (_) @call.name)
  (scoped_identifier name: (_) @call.name)
])
(macro_invocation (token_tree) @call.arguments) @call
(macro_invocation macro: [(identifier) @call.name (scoped_identifier name: (_) @call.name)])
(binary_expression operator: _ @operator) @binary
(range_expression [".." "..="] @operator)
(unary_expression "!") @not
(parenthesized_expression) @group
(index_expression) @index
[(array_expression) (tuple_expression) (field_initializer_list)] @collection
[(string_literal) (raw_string_literal) (char_literal)] @string
[(integer_literal) (float_literal)] @number
(boolean_literal) @constant
((identifier) @constant (#eq? @constant "None"))

; What does not bear on behaviour
[(empty_statement) (visibility_modifier) (lifetime) (lifetime_parameter) (where_clause)] @cosmetic
((attribute_item) @cosmetic (#not-match? @cosmetic "^#\\[cfg\\("))
(let_declaration (mutable_specifier) @cosmetic)
(parameter (mutable_specifier) @cosmetic)
