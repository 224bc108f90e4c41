/* Arm's MPS2 boards have megabytes. An image gets only what a small microcontroller has, so one
 * that needs more does not link. There is no heap. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = DEFINED(flash_size) ? flash_size : 64K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 128K
}

ENTRY(reset)

SECTIONS {
  .text : {
    LONG(stack_top)
    KEEP(*(.handlers))
    *(.text .text.* .rodata .rodata.*)
    . = ALIGN(4);
    constructors_start = .;
    KEEP(*(SORT(.init_array.*) .init_array))
    constructors_end = .;
  } >FLASH

  /* The stack comes first, so that an overflow leaves RAM and faults. */
  .stack (NOLOAD) : {
    stack_bottom = .;
    . += DEFINED(stack_size) ? stack_size : 8K;
    stack_top = .;
  } >RAM

  .data : {
    data_start = .;
    *(.data .data.*)
    . = ALIGN(4);
    data_end = .;
  } >RAM AT >FLASH
  data_image = LOADADDR(.data);

  .bss (NOLOAD) : {
    bss_start = .;
    *(.bss .bss.* COMMON)
    . = ALIGN(4);
    bss_end = .;
  } >RAM

  /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}
