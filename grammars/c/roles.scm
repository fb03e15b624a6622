; C++ reads these queries too, so they name only nodes that both grammars have.

; Names
[(identifier) (field_identifier) (type_identifier) (statement_identifier)] @name
(statement_identifier) @label
(field_designator (field_identifier) @label)
(offsetof_expression member: (_) @label)
[(type_identifier) (primitive_type) (sized_type_specifier)] @type
(field_expression argument: (_) @member.object field: (field_identifier) @member.name) @member
(preproc_ifdef name: (identifier) @label)
(preproc_defined (identifier) @label)
; A macro's body is bare text, and `(count) - 1` may be read as a cast.
(preproc_arg) @shorthand
; A macro that is defined elsewhere may use a local by its name, as `CHECK(x)` may set `ret`.
(call_expression function: (identifier) @reflection (#match? @reflection "^[A-Z][A-Z0-9_]+$"))
(expression_statement (identifier) @reflection (#match? @reflection "^[A-Z][A-Z0-9_]+$"))
; A local type's fields may share their names with locals.
(field_declaration declarator: (_) @shorthand)
(type_descriptor type: (type_identifier) @shorthand)
; `container_of(pointer, type, field)` names a field that a local may share its name with.
((call_expression function: (identifier) @_macro arguments: (argument_list (identifier) @shorthand .))
  (#match? @_macro "(?i)container|offset_?of|_(entry|data)$"))

; Scopes and bindings
[(compound_statement) (for_statement)] @scope
(parameter_list) @parameters
(parameter_declaration declarator: [
  (identifier) @parameter
  (array_declarator declarator: (identifier) @parameter)
  (function_declarator declarator: (parenthesized_declarator (pointer_declarator (identifier) @parameter)))
  (pointer_declarator declarator: [
    (identifier) @parameter
    (array_declarator declarator: (identifier) @parameter)
    (pointer_declarator declarator: [(identifier) @parameter (pointer_declarator (identifier) @parameter)])
  ])
])
(declaration declarator: (identifier) @binding)
(init_declarator declarator: (identifier) @binding)
(pointer_declarator declarator: (identifier) @binding)
(array_declarator declarator: (identifier) @binding)
((declaration (storage_class_specifier) @_class declarator: (_) @shorthand) (#eq? @_class "extern"))
(parameter_declaration type: (_) @declared_type)
(declaration type: (_) @declared_type)

; Statements. The body of a switch holds cases, so it is no block.
(function_definition body: (compound_statement) @block)
(compound_statement (compound_statement) @block)
(if_statement (compound_statement) @block)
(else_clause (compound_statement) @block)
(for_statement (compound_statement) @block)
(while_statement (compound_statement) @block)
(do_statement (compound_statement) @block)
(case_statement (compound_statement) @block)
(labeled_statement (compound_statement) @block)
[(if_statement) (switch_statement)] @branch
[(for_statement) (while_statement) (do_statement)] @loop
(if_statement condition: (_ (expression) @condition))
(while_statement condition: (_ (expression) @condition))
(do_statement condition: (_ (expression) @condition))
(for_statement condition: (_) @condition)
(conditional_expression condition: (_) @condition) @conditional
(return_statement) @return
((call_expression function: (_) @_callee) @throw
  (#match? @_callee "^(std::)?(abort|_?exit|terminate|longjmp|unreachable|__builtin_unreachable|UNREACHABLE)$"))
[(break_statement) (continue_statement) (goto_statement)] @jump
(assignment_expression
  left: (_) @assignment.target operator: _ @operator right: (_) @assignment.value) @assignment
(init_declarator declarator: (_) @assignment.target "=" @operator value: (_) @assignment.value) @assignment
(update_expression argument: (_) @assignment.target) @assignment
(update_expression operator: _ @operator)

; Expressions
(call_expression arguments: (_) @call.arguments) @call
(call_expression function: (identifier) @call.name)
(call_expression function: (field_expression field: (field_identifier) @call.name))
(binary_expression operator: _ @operator) @binary
(unary_expression operator: "!") @not
(parenthesized_expression) @group
(subscript_expression) @index
(initializer_list) @collection
[(string_literal) (concatenated_string) (char_literal)] @string
(number_literal) @number
[(true) (false) (null)] @constant

; What does not bear on behaviour
[(attribute_specifier) (attribute_declaration) (ms_declspec_modifier)] @cosmetic
((type_qualifier) @cosmetic (#any-of? @cosmetic "const" "restrict" "constexpr"))
(function_definition (storage_class_specifier) @cosmetic)
((expression_statement (cast_expression type: (_) @_type value: (identifier))) @cosmetic @shorthand
  (#eq? @_type "void"))
((preproc_call directive: (_) @_directive) @cosmetic (#match? @_directive "pragma"))
