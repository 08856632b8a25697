# The schema of argument `a` before and after, and every change that `compare` reports. `!` marks a breaking one.
narrowed type: [{type: [string, "null"]}, {type: string}, "!Argument `a` no longer accepts the type `null`."]
number to integer: [{type: number}, {type: integer}, "!Argument `a` no longer accepts the type `number`."]
integer to number: [{type: integer}, {type: number}, "Argument `a` now also accepts the type `number`."]
swapped value:
  - {enum: [red, green]}
  - {enum: [red, blue]}
  - "!Argument `a` no longer accepts `green`."
  - "Argument `a` now also accepts `blue`."
new enum: [{type: string}, {type: string, enum: [red]}, "!Argument `a` is narrowed by a new or changed `enum`."]
dropped enum: [{type: string, enum: [red]}, {type: string}, "Argument `a` has a looser `enum`, or none."]
true is not one: [{enum: [1, true]}, {enum: [1.0]}, "!Argument `a` no longer accepts `true`."]
respelled enum:
  - {enum: [red, green]}
  - {oneOf: [{const: green}, {const: red, title: Red}]}
  - "`parameters` changed in wording, defaults or layout only."
respelled bound:
  - {type: integer, minimum: 1}
  - {type: integer, exclusiveMinimum: 0}
  - "`parameters` changed in wording, defaults or layout only."
tighter bound: [{maxLength: 9}, {maxLength: 8}, "!Argument `a` is narrowed by a new or changed `maxLength`."]
another pattern: [{pattern: a}, {pattern: b}, "!Argument `a` is narrowed by a new or changed `pattern`."]
inside an array:
  - {type: array, items: {type: object, properties: {x: {}, y: {}, z: {}}, required: [x, z]}}
  - {type: array, items: {type: object, properties: {y: {}, z: {}, v: {}, w: {}}, required: [y, v]}}
  - "!Argument `a[].x` was removed."
  - "!Argument `a[].y` is now required."
  - "!Argument `a[].v` was added, and is required."
  - "Argument `a[].w` was added, and is optional."
  - "Argument `a[].z` is now optional."
map values:
  - {type: object, additionalProperties: {type: [string, "null"]}}
  - {type: object, additionalProperties: {type: string}}
  - "!Argument `a.*` no longer accepts the type `null`."
closed:
  - {type: object}
  - {type: object, additionalProperties: false}
  - "!Argument `a` is narrowed by a new or changed `additionalProperties`."
dropped branch:
  - anyOf: [{type: object, properties: {kind: {const: cat}}}, {type: object, properties: {kind: {const: dog}}}]
  - anyOf: [{type: object, properties: {kind: {const: dog}}}]
  - "!Argument `a.kind` no longer accepts `cat`."
recursion:
  - {type: object, properties: {next: {$ref: "#/properties/a"}, size: {type: number}}}
  - {type: object, properties: {next: {$ref: "#/properties/a"}, size: {type: integer}}}
  - "!Argument `a.size` no longer accepts the type `number`."
branches are matched by their tags:
  - anyOf: [{type: object, properties: {kind: {const: cat}}}, {type: object, properties: {kind: {enum: [dog]}}}]
  - anyOf: [{type: object, properties: {kind: {const: cat}}}, {type: object, properties: {kind: {enum: [dog]}, x: {}, y: {}}}]
  - "Argument `a.x` was added, and is optional."
  - "Argument `a.y` was added, and is optional."
behind a keyword that is only compared:
  - {type: object, patternProperties: {"^x": {$ref: "#/properties/a/$defs/V"}}, $defs: {V: {enum: [1, 2]}}}
  - {type: object, patternProperties: {"^x": {$ref: "#/properties/a/$defs/V"}}, $defs: {V: {enum: [1]}}}
  - "!Argument `a` is narrowed by a new or changed `patternProperties`."
no longer nullable: [{type: string, nullable: true}, {type: string}, "!Argument `a` no longer accepts the type `null`."]
a map's key gets its own type:
  - {additionalProperties: {type: string}}
  - {additionalProperties: {type: string}, properties: {x: {type: string, maxLength: 3}}}
  - "!Argument `a.x` is narrowed by a new or changed `maxLength`."
  - "Argument `a.x` was added, and is optional."
a new field needs an old one:
  - {properties: {x: {}}}
  - {properties: {x: {}, y: {}}, dependentRequired: {y: [x]}}
  - "Argument `a.y` was added, and is optional."
an old field needs another:
  - {properties: {x: {}, y: {}}}
  - {properties: {x: {}, y: {}}, dependentRequired: {y: [x]}}
  - "!Argument `a` is narrowed by a new or changed `dependentRequired`."
an older draft's dependencies: [{}, {dependencies: {y: [x]}}, "!Argument `a` is narrowed by a new or changed `dependencies`."]
