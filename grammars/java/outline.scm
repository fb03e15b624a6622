(method_declaration name: (identifier) @function.name body: (_)) @function
(constructor_declaration name: (identifier) @function.name) @function
(compact_constructor_declaration name: (identifier) @function.name) @function
(static_initializer "static" @function.name) @function
(field_declaration
  declarator: (variable_declarator name: (identifier) @function.name value: (lambda_expression))) @function

(class_declaration name: (identifier) @container.name) @container
(interface_declaration name: (identifier) @container.name) @container
(record_declaration name: (identifier) @container.name) @container
(enum_declaration name: (identifier) @container.name) @container
(enum_constant name: (identifier) @container.name body: (_)) @container

((method_declaration
  (modifiers [(marker_annotation name: (_) @_mark) (annotation name: (_) @_mark)])
  name: (identifier) @test.name) @test
  (#match? @_mark "(?:Test|TestFactory|TestTemplate|Theory)$"))
; JUnit 3 knows a test by its name.
((method_declaration
  type: (void_type) name: (identifier) @test.name parameters: (_) @_parameters) @test
  (#match? @test.name "^test[A-Z_0-9]")
  (#eq? @_parameters "()"))

[(import_declaration) (package_declaration)] @import

[(line_comment) (block_comment)] @comment

(lambda_expression) @callback
