; Names
[(identifier) (field_identifier) (type_identifier) (package_identifier) (label_name)] @name
[(package_identifier) (label_name)] @label
(field_declaration name: (_) @label)
(method_elem name: (_) @label)
(type_identifier) @type
(selector_expression operand: (_) @member.object field: (field_identifier) @member.name) @member
(composite_literal
  type: [(type_identifier) (qualified_type) (generic_type) (struct_type)]
  body: (literal_value (keyed_element key: (literal_element (identifier) @label))))
(literal_element (literal_value (keyed_element key: (literal_element (identifier) @label))))
; A key may be a variable, if the type is a map under another name.
((keyed_element key: (literal_element (identifier) @shorthand) value: (_) @_value)
  (#not-eq? @shorthand @_value))
; `handlers[name](x)` is read as a conversion to a generic type.
(type_conversion_expression type: (generic_type) @shorthand)
(type_instantiation_expression) @shorthand
(call_expression type_arguments: (_) @shorthand)

; Scopes and bindings. A function's body shares the scope of its parameters.
[
  (func_literal) (function_type) (if_statement) (for_statement) (type_switch_statement)
  (expression_switch_statement) (expression_case) (type_case) (communication_case) (default_case)
] @scope
(if_statement (block) @scope)
(for_statement (block) @scope)
(statement_list (block) @scope)
(function_declaration parameters: (_) @parameters)
(method_declaration parameters: (_) @parameters)
(func_literal parameters: (_) @parameters)
(parameter_declaration name: (identifier) @parameter)
(variadic_parameter_declaration name: (identifier) @parameter)
(parameter_declaration type: (_) @declared_type)
(var_spec type: (_) @declared_type)
(short_var_declaration left: (expression_list (identifier) @binding))
(range_clause left: (expression_list (identifier) @binding) ":=")
(receive_statement left: (expression_list (identifier) @binding) ":=")
(type_switch_statement alias: (expression_list (identifier) @binding))
(var_spec name: (identifier) @binding)
(const_spec name: (identifier) @binding)
((identifier) @nonlocal (#eq? @nonlocal "_"))
(short_var_declaration right: (_) @outside)
(range_clause right: (_) @outside)
(receive_statement right: (_) @outside)
(type_switch_statement value: (_) @outside)
(var_spec value: (_) @outside)

; Statements
(statement_list) @block
[(if_statement) (expression_switch_statement) (type_switch_statement) (select_statement)] @branch
(for_statement) @loop
(if_statement condition: (_) @condition)
(for_clause condition: (_) @condition)
(for_statement (_expression) @condition)
(expression_switch_statement !value (expression_case value: (expression_list (_) @condition)))
((if_statement condition: (binary_expression) @_test) @handler (#eq? @_test "err != nil"))
(return_statement) @return
((call_expression function: (_) @_callee) @throw
  (#match? @_callee "^(panic|os\\.Exit|log\\.(Fatal|Panic)(f|ln)?)$"))
[(break_statement) (continue_statement) (goto_statement) (fallthrough_statement)] @jump
(assignment_statement
  left: (_) @assignment.target operator: _ @operator right: (_) @assignment.value) @assignment
(short_var_declaration
  left: (_) @assignment.target ":=" @operator right: (_) @assignment.value) @assignment
(var_spec name: (identifier) @assignment.target "=" @operator value: (_) @assignment.value) @assignment
(inc_statement (_) @assignment.target "++" @operator) @assignment
(dec_statement (_) @assignment.target "--" @operator) @assignment

; Expressions
(call_expression arguments: (_) @call.arguments) @call
(call_expression function: (identifier) @call.name)
(call_expression function: (selector_expression field: (_) @call.name))
(binary_expression operator: _ @operator) @binary
(unary_expression operator: "!") @not
(parenthesized_expression) @group
[(index_expression) (slice_expression)] @index
(literal_value) @collection
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
[(int_literal) (float_literal) (imaginary_literal)] @number
[(true) (false) (nil)] @constant

; What does not bear on behaviour
(empty_statement) @cosmetic
