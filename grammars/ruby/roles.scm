; Names. A bare name that no local has is a call, and resolves to nothing.
[(identifier) (constant) (instance_variable) (class_variable) (global_variable) (self) (hash_key_symbol)] @name
(constant) @type
(call !receiver method: (identifier) @member.name)
(call receiver: (_) @member.object method: (_) @member.name) @member
(pair key: (hash_key_symbol) @label value: (_))
(pair key: (hash_key_symbol) @shorthand !value)
(keyword_pattern key: (hash_key_symbol) @label value: (_))
(keyword_pattern key: (hash_key_symbol) @binding @rebinding @shorthand !value)
; `/(?<year>\d+)/ =~ text` assigns to `year`.
((regex) @shorthand (#match? @shorthand "\\(\\?<\\w"))
((identifier) @reflection (#any-of? @reflection "binding" "eval" "local_variables"))

; Scopes and bindings. An assignment in a block reaches a local outside it, if there is one.
[(method) (singleton_method) (block) (do_block) (lambda)] @scope
[(method_parameters) (block_parameters) (lambda_parameters)] @parameters
(method_parameters (identifier) @parameter)
(lambda_parameters (identifier) @parameter)
(block_parameters (identifier) @parameter)
(destructured_parameter (identifier) @parameter)
(optional_parameter name: (identifier) @parameter)
(keyword_parameter name: (identifier) @parameter)
(splat_parameter name: (identifier) @parameter)
(hash_splat_parameter name: (identifier) @parameter)
(block_parameter name: (identifier) @parameter)
(assignment left: (identifier) @binding @rebinding)
(operator_assignment left: (identifier) @binding @rebinding)
(left_assignment_list (identifier) @binding @rebinding)
(destructured_left_assignment (identifier) @binding @rebinding)
(rest_assignment (identifier) @binding @rebinding)
(exception_variable (identifier) @binding @rebinding)
(for pattern: (identifier) @binding @rebinding)
(in_clause pattern: (identifier) @binding @rebinding)
(array_pattern (identifier) @binding @rebinding)
(find_pattern (identifier) @binding @rebinding)
(keyword_pattern value: (identifier) @binding @rebinding)
(as_pattern name: (identifier) @binding @rebinding)

; Statements
[(body_statement) (block_body) (then) (else) (do) (begin) (ensure)] @block
[(if) (unless) (if_modifier) (unless_modifier) (case) (case_match)] @branch
[(while) (until) (while_modifier) (until_modifier) (for)] @loop
((call method: (identifier) @_method block: (_)) @loop
  (#match? @_method "^(each(_\\w+)?|reverse_each|loop|times|upto|downto|step)$"))
(if condition: (_) @condition)
(elsif condition: (_) @condition)
(unless condition: (_) @condition)
(if_modifier condition: (_) @condition)
(unless_modifier condition: (_) @condition)
(while condition: (_) @condition)
(until condition: (_) @condition)
(while_modifier condition: (_) @condition)
(until_modifier condition: (_) @condition)
(if_guard condition: (_) @condition)
(unless_guard condition: (_) @condition)
(conditional condition: (_) @condition) @conditional
[(begin [(rescue) (ensure)]) (rescue_modifier)] @try
[(rescue) (ensure)] @handler
(return) @return
((call !receiver method: (identifier) @_method) @throw (#any-of? @_method "raise" "fail" "throw" "abort" "exit"))
((then (identifier) @throw) (#eq? @throw "raise"))
((if_modifier body: (identifier) @throw) (#eq? @throw "raise"))
((unless_modifier body: (identifier) @throw) (#eq? @throw "raise"))
[(break) (next) (redo) (retry)] @jump
(assignment left: (_) @assignment.target "=" @operator right: (_) @assignment.value) @assignment
(operator_assignment
  left: (_) @assignment.target operator: _ @operator right: (_) @assignment.value) @assignment

; A method's last expression is its value. A call there is as often made for its effect.
(method body: (body_statement [
  (identifier) (instance_variable) (binary) (unary) (conditional) (element_reference) (array) (hash)
  (string) (integer) (true) (false) (nil) (self)
] @return .))
(method body: (body_statement (call) @result .))
(singleton_method body: (body_statement [
  (identifier) (instance_variable) (binary) (unary) (conditional) (element_reference) (array) (hash)
  (string) (integer) (true) (false) (nil) (self)
] @return .))
(singleton_method body: (body_statement (call) @result .))

; Expressions
(call) @call
(call method: (_) @call.name)
(call arguments: (_) @call.arguments)
(yield (argument_list) @call.arguments) @call
(binary operator: _ @operator) @binary
(range operator: _ @operator)
(unary operator: ["!" "not"]) @not
(parenthesized_statements) @group
(element_reference) @index
[(array) (hash) (string_array) (symbol_array) (left_assignment_list) (right_assignment_list)] @collection
[(string) (heredoc_body) (regex) (simple_symbol) (delimited_symbol) (character)] @string
[(integer) (float)] @number
[(true) (false) (nil)] @constant

; What does not bear on behaviour
(empty_statement) @cosmetic
(then "then" @cosmetic)
(method_parameters ["(" ")"] @cosmetic)
(argument_list ["(" ")"] @cosmetic)
(block ["{" "}"] @cosmetic)
(do_block ["do" "end"] @cosmetic)
