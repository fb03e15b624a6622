(function_definition name: (identifier) @function.name) @function
(decorated_definition (function_definition name: (identifier) @function.name)) @function
(class_definition name: (identifier) @container.name) @container

[(import_statement) (import_from_statement) (future_import_statement)] @import

(comment) @comment
(expression_statement . (string) .) @docstring

(lambda) @callback
