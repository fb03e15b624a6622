; A tag in lower case is an element. Any other is a variable, but only while it keeps its capital.
(jsx_opening_element name: (identifier) @label (#match? @label "^[a-z]"))
(jsx_closing_element name: (identifier) @label (#match? @label "^[a-z]"))
(jsx_self_closing_element name: (identifier) @label (#match? @label "^[a-z]"))
(jsx_opening_element name: (identifier) @shorthand)
(jsx_self_closing_element name: (identifier) @shorthand)
(jsx_attribute . (property_identifier) @label)
(jsx_text) @string
