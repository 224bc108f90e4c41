# The VHDL Style Guide's rules, but for these.
rule:
  length_001:
    length: 120
    severity: Error
  # Entities are instantiated directly, and each has one architecture.
  instantiation_034:
    method: entity
  instantiation_036:
    disable: true
  # Defaults let a design leave the bus and the test input unconnected.
  port_012:
    disable: true
  function_019:
    disable: true
  procedure_013:
    disable: true
  group:
    blank_line:
      disable: true
