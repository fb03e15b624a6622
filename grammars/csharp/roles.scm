; Names
[(identifier) (implicit_parameter)] @name
(predefined_type) @name @type
(_ type: (identifier) @type)
(method_declaration returns: (identifier) @type)
(type_argument_list (identifier) @type)
(qualified_name (identifier) @type)
(generic_name (identifier) @label)
(attribute name: (identifier) @type)
(argument name: (identifier) @label)
(labeled_statement . (identifier) @label)
(subpattern . (identifier) @label)
(with_initializer . (identifier) @label)
(initializer_expression (assignment_expression left: (identifier) @label))
(anonymous_object_creation_expression (identifier) @label . "=")
(member_access_expression
  expression: _ @member.object
  name: [(identifier) @member.name (generic_name (identifier) @member.name)]) @member
(member_binding_expression name: (identifier) @member.name)

; These take a name from the variable: `new { size }`, `(size, count)` and `nameof(size)`.
(anonymous_object_creation_expression (identifier) @shorthand)
(tuple_expression (argument !name (identifier) @shorthand))
(invocation_expression
  function: (identifier) @_callee arguments: (argument_list (argument (identifier) @shorthand))
  (#eq? @_callee "nameof"))

; Scopes and bindings
[
  (local_function_statement) (lambda_expression) (anonymous_method_expression) (block)
  (switch_body) (switch_expression_arm) (for_statement) (foreach_statement) (while_statement)
  (using_statement) (fixed_statement) (catch_clause) (query_expression)
] @scope
[(parameter_list) (bracketed_parameter_list)] @parameters
(parameter name: (identifier) @parameter)
(parameter_list name: (identifier) @parameter)
(implicit_parameter) @parameter
(variable_declarator name: (identifier) @binding)
(foreach_statement left: (identifier) @binding)
(catch_declaration name: (identifier) @binding)
(declaration_expression name: (identifier) @binding)
(declaration_pattern name: (identifier) @binding)
(recursive_pattern name: (identifier) @binding)
(parenthesized_variable_designation name: (identifier) @binding)
(from_clause name: (identifier) @binding)
(let_clause name: (identifier) @binding)
((identifier) @nonlocal (#eq? @nonlocal "_"))
(parameter type: (_) @declared_type)
(catch_declaration type: (_) @declared_type)
(variable_declaration type: (_) @declared_type (#not-eq? @declared_type "var"))
(foreach_statement type: (_) @declared_type (#not-eq? @declared_type "var"))
(declaration_expression type: (_) @declared_type (#not-eq? @declared_type "var"))
(declaration_pattern type: (_) @declared_type (#not-eq? @declared_type "var"))

; Statements. The lines of an `#if` stand among them, but cannot be moved or deleted alone.
((block) @block (#not-match? @block "\n[ \t]*#(?:if|el|endif)"))
[(if_statement) (switch_statement)] @branch
[(for_statement) (foreach_statement) (while_statement) (do_statement)] @loop
(if_statement condition: (_) @condition)
(while_statement condition: (_) @condition)
(do_statement condition: (_) @condition)
(for_statement condition: (_) @condition)
(when_clause (_) @condition)
(where_clause (_) @condition)
(catch_filter_clause (_) @condition)
(conditional_expression condition: (_) @condition) @conditional
(try_statement) @try
[(catch_clause) (finally_clause)] @handler
[(return_statement) (arrow_expression_clause)] @return
(yield_statement "break") @return
[(throw_statement) (throw_expression)] @throw
(expression_statement
  (invocation_expression function: (_) @_callee) @throw
  (#match? @_callee "^(?:ThrowHelper\\.Throw(?!If)\\w*|Environment\\.(?:Exit|FailFast))$"))
[(break_statement) (continue_statement) (goto_statement)] @jump
(variable_declarator name: (_) @assignment.target "=" @operator (_) @assignment.value) @assignment
(assignment_expression
  left: (_) @assignment.target operator: _ @operator right: (_) @assignment.value) @assignment
(postfix_unary_expression (_) @assignment.target ["++" "--"] @operator) @assignment
(prefix_unary_expression ["++" "--"] @operator (_) @assignment.target) @assignment

; Expressions
[
  (invocation_expression) (object_creation_expression) (implicit_object_creation_expression)
  (constructor_initializer)
] @call
(argument_list) @call.arguments
(invocation_expression
  function: [
    (identifier) @call.name
    (generic_name (identifier) @call.name)
    (member_access_expression name: [(identifier) @call.name (generic_name (identifier) @call.name)])
    (member_binding_expression name: [(identifier) @call.name (generic_name (identifier) @call.name)])
  ])
(object_creation_expression
  type: [
    (identifier) @call.name
    (generic_name (identifier) @call.name)
    (qualified_name name: (identifier) @call.name)
  ])
(binary_expression operator: _ @operator) @binary
(prefix_unary_expression "!") @not
(parenthesized_expression) @group
(element_access_expression) @index
[(initializer_expression) (collection_expression) (tuple_expression)] @collection
[
  (string_literal) (verbatim_string_literal) (raw_string_literal) (character_literal)
  (interpolated_string_expression)
] @string
[(integer_literal) (real_literal)] @number
[(boolean_literal) (null_literal)] @constant

; What does not bear on behaviour
[
  (empty_statement) (type_parameter_constraints_clause)
  (preproc_region) (preproc_endregion) (preproc_pragma) (preproc_nullable)
] @cosmetic
(postfix_unary_expression "!" @cosmetic)
((modifier) @cosmetic
  (#any-of? @cosmetic "public" "protected" "internal" "private" "static" "sealed" "readonly"))
((attribute_list . (attribute name: (_) @_mark) .) @cosmetic
  (#match? @_mark "(?:SuppressMessage|Obsolete|MethodImpl|Pure|Debugger\\w+|(?:Not|Maybe)Null\\w*|ExcludeFromCodeCoverage)$"))
; On a class, `?` only informs the compiler's warnings.
(nullable_type type: (_) @_type "?" @cosmetic (#match? @_type "^(?:string|object|I[A-Z][a-z].*|.*\\])$"))
