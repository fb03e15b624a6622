; Follows javascript/roles.scm.

(type_identifier) @name @type
(required_parameter
  pattern: [
    (identifier) @parameter
    (rest_pattern (identifier) @parameter)
    (object_pattern (shorthand_property_identifier_pattern) @parameter)
  ])
(optional_parameter pattern: (identifier) @parameter)
(required_parameter pattern: (identifier) type: (_) @declared_type)
(variable_declarator name: (identifier) type: (_) @declared_type)
(optional_parameter pattern: (identifier) type: (_) @declared_type)

; What does not bear on behaviour
[
  (type_annotation) (type_predicate_annotation) (asserts_annotation) (type_arguments)
  (type_parameters) (type_alias_declaration) (interface_declaration) (override_modifier)
] @cosmetic
(method_definition (accessibility_modifier) @cosmetic)
(public_field_definition [(accessibility_modifier) "readonly"] @cosmetic)
(optional_parameter "?" @cosmetic)
(non_null_expression "!" @cosmetic)
(as_expression "as" @cosmetic _ @cosmetic)
(satisfies_expression "satisfies" @cosmetic _ @cosmetic)
