; Follows javascript/outline.scm.

(public_field_definition
  name: (_) @function.name value: [(arrow_function) (function_expression)]) @function
(variable_declarator
  name: (identifier) @function.name
  value: [
    (as_expression (parenthesized_expression [(arrow_function) (function_expression)]))
    (satisfies_expression (parenthesized_expression [(arrow_function) (function_expression)]))
  ]) @function

(abstract_class_declaration name: (_) @container.name) @container
(internal_module name: (_) @container.name) @container

; Types are gone at run time, so that like an import they cannot hold a defect.
[
  (type_alias_declaration) (interface_declaration) (ambient_declaration) (function_signature)
  (abstract_method_signature) (import_alias)
] @import
(class_body (method_signature) @import)
