; Names
(identifier) @name
(keyword_argument name: (identifier) @label)
(dotted_name (identifier) @label)
(attribute object: (_) @member.object attribute: (identifier) @member.name) @member

; Scopes and bindings
[
  (function_definition) (lambda) (list_comprehension) (set_comprehension)
  (dictionary_comprehension) (generator_expression)
] @scope
[(parameters) (lambda_parameters)] @parameters
(parameters (identifier) @parameter)
(lambda_parameters (identifier) @parameter)
(typed_parameter . (identifier) @parameter)
(default_parameter name: (identifier) @parameter)
(typed_default_parameter name: (identifier) @parameter)
(list_splat_pattern (identifier) @parameter)
(dictionary_splat_pattern (identifier) @parameter)
(assignment left: (identifier) @binding)
(named_expression name: (identifier) @binding)
(for_statement left: (identifier) @binding)
(for_in_clause left: (identifier) @binding)
(pattern_list (identifier) @binding)
(tuple_pattern (identifier) @binding)
(list_pattern (identifier) @binding)
(as_pattern_target (identifier) @binding)
(global_statement (identifier) @nonlocal)
(nonlocal_statement (identifier) @nonlocal)
; These spell a name out: `f"{size=}"`, an attribute of a local class, an import, a pattern's key.
(interpolation "=") @shorthand
(class_definition body: (_) @shorthand)
[(import_statement) (import_from_statement) (case_pattern)] @shorthand
(block (function_definition name: (identifier) @shorthand))
(block (decorated_definition definition: (_ name: (identifier) @shorthand)))
(call function: (identifier) @reflection (#any-of? @reflection "locals" "eval" "exec"))
((call function: (identifier) @_name arguments: (argument_list) @reflection)
  (#any-of? @_name "vars" "dir") (#eq? @reflection "()"))
((identifier) @reflection (#eq? @reflection "f_locals"))

; Statements
(block) @block
[(if_statement) (match_statement)] @branch
[(for_statement) (while_statement)] @loop
(if_statement condition: (_) @condition)
(elif_clause condition: (_) @condition)
(while_statement condition: (_) @condition)
(if_clause (_) @condition)
(conditional_expression "if" . (_) @condition) @conditional
(try_statement) @try
[(except_clause) (finally_clause)] @handler
(return_statement) @return
(raise_statement) @throw
[(break_statement) (continue_statement)] @jump
(assignment left: (_) @assignment.target "=" @operator right: (_) @assignment.value) @assignment
(augmented_assignment
  left: (_) @assignment.target operator: _ @operator right: (_) @assignment.value) @assignment

; Expressions
(call arguments: (_) @call.arguments) @call
(call function: (identifier) @call.name)
(call function: (attribute attribute: (identifier) @call.name))
(binary_operator operator: _ @operator) @binary
(boolean_operator operator: _ @operator) @binary
(comparison_operator operators: _ @operator) @binary
(not_operator) @not
(parenthesized_expression) @group
(subscript) @index
[(list) (tuple) (set) (dictionary) (expression_list) (pattern_list)] @collection
(string) @string
[(integer) (float)] @number
[(true) (false) (none)] @constant

; What does not bear on behaviour
(type) @cosmetic
(typed_parameter ":" @cosmetic type: (_) @declared_type)
(typed_default_parameter ":" @cosmetic type: (_) @declared_type)
(assignment ":" @cosmetic type: (_) @declared_type)
(function_definition "->" @cosmetic)
[(pass_statement) (line_continuation) (type_parameter)] @cosmetic
