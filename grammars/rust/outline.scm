(function_item name: (identifier) @function.name) @function
(mod_item name: (identifier) @container.name body: (_)) @container
(trait_item name: (type_identifier) @container.name) @container
(impl_item type: [
  (type_identifier) @container.name
  (primitive_type) @container.name
  (scoped_type_identifier name: (_) @container.name)
  (generic_type type: (_) @container.name)
  (reference_type type: [(type_identifier) @container.name (generic_type type: (_) @container.name)])
  (dynamic_type trait: (_) @container.name)
]) @container

; An attribute stands beside its item, not inside it.
((attribute_item) @_mark . [(attribute_item) (line_comment)]* .
  (function_item name: (identifier) @test.name) @test
  (#match? @_mark "^#\\[(\\w+::)*(\\w*test|test_case|quickcheck)\\b"))
((attribute_item) @_mark . [(attribute_item) (line_comment)]* .
  [(mod_item) (function_item) (impl_item)] @test
  (#match? @_mark "^#\\[cfg\\((all\\(([^()]*, *)?)?test\\b"))
((mod_item name: (identifier) @_name) @test (#match? @_name "^tests?$"))

[(use_declaration) (extern_crate_declaration)] @import
((attribute_item) @import
  (#match? @import "^#\\[((\\w+::)*(\\w*test|test_case)|cfg\\((all\\()?test|should_panic|ignore|inline|cold|must_use|allow|expect|doc|deprecated)\\b"))
[(line_comment) (block_comment)] @comment

(closure_expression) @callback
