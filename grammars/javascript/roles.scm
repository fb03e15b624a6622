; TypeScript shares this file. What its grammar lacks is in untyped/ and jsx/.

; Names
[(identifier) (this)] @name
[(property_identifier) (private_property_identifier) (statement_identifier)] @name
(shorthand_property_identifier) @name @shorthand
(statement_identifier) @label
(pair key: (property_identifier) @label)
(pair_pattern key: (property_identifier) @label)
(method_definition name: (property_identifier) @label)
(member_expression object: (_) @member.object property: (_) @member.name) @member

; Scopes and bindings. `var` ignores blocks, so only a block with `let` or `const` is a scope.
[
  (function_declaration) (function_expression) (generator_function_declaration)
  (generator_function) (arrow_function) (method_definition) (catch_clause)
] @scope
(statement_block (lexical_declaration)) @scope
(switch_body (_ (lexical_declaration))) @scope
(for_statement initializer: (lexical_declaration)) @scope
(for_in_statement kind: ["let" "const"]) @scope
(formal_parameters) @parameters
(arrow_function parameter: (identifier) @parameter)
(variable_declarator name: (identifier) @binding)
(variable_declaration
  (variable_declarator name: [(identifier) @rebinding (array_pattern (identifier) @rebinding)]))
(for_in_statement kind: "var" left: (identifier) @rebinding)
(for_in_statement kind: _ left: (identifier) @binding)
(catch_clause parameter: (identifier) @binding)
(shorthand_property_identifier_pattern) @name @binding @shorthand
(array_pattern (identifier) @binding)
(pair_pattern value: (identifier) @binding)
(rest_pattern (identifier) @binding)
(assignment_pattern left: (identifier) @binding)
; These look like declarations, but assign to a variable from elsewhere.
(assignment_expression
  left: [
    (array_pattern [(identifier) @nonlocal (rest_pattern (identifier) @nonlocal)])
    (object_pattern
      [(shorthand_property_identifier_pattern) @nonlocal (pair_pattern value: (identifier) @nonlocal)])
  ])
(assignment_expression
  left: (identifier) @nonlocal right: [(arrow_function) (function_expression) (generator_function)])
(with_statement) @reflection
(call_expression function: (identifier) @reflection (#eq? @reflection "eval"))

; Statements
(statement_block) @block
[(if_statement) (switch_statement)] @branch
[(for_statement) (for_in_statement) (while_statement) (do_statement)] @loop
(if_statement condition: (parenthesized_expression (_) @condition))
(while_statement condition: (parenthesized_expression (_) @condition))
(do_statement condition: (parenthesized_expression (_) @condition))
(for_statement condition: (expression) @condition)
(ternary_expression condition: (_) @condition) @conditional
(try_statement) @try
[(catch_clause) (finally_clause)] @handler
(return_statement) @return
(variable_declarator value: (arrow_function body: (expression) @return))
(throw_statement) @throw
((call_expression function: (member_expression) @_callee) @throw (#eq? @_callee "process.exit"))
[(break_statement) (continue_statement)] @jump
(variable_declarator name: (_) @assignment.target "=" @operator value: (_) @assignment.value) @assignment
(assignment_expression left: (_) @assignment.target "=" @operator right: (_) @assignment.value) @assignment
(augmented_assignment_expression
  left: (_) @assignment.target operator: _ @operator right: (_) @assignment.value) @assignment
(update_expression argument: (_) @assignment.target) @assignment
(update_expression operator: _ @operator)

; Expressions
[(call_expression) (new_expression)] @call
(arguments) @call.arguments
(call_expression function: [(identifier) @call.name (member_expression property: (_) @call.name)])
(new_expression constructor: [(identifier) @call.name (member_expression property: (_) @call.name)])
(binary_expression operator: _ @operator) @binary
(unary_expression operator: "!") @not
(parenthesized_expression) @group
(subscript_expression) @index
[(array) (object) (array_pattern) (object_pattern)] @collection
[(string) (template_string)] @string
(number) @number
[(true) (false) (null) (undefined)] @constant

; What does not bear on behaviour
[(empty_statement) (debugger_statement)] @cosmetic
(arrow_function parameters: (formal_parameters ["(" ")"] @cosmetic))
