# Writes <xs1_fields.h>, which has five macros for each bit field of a register. Assembly reads it too, and so
# they must all be spelled out.
set(macros)

# Each further argument is NAME:LOWEST_BIT:BITS.
function(add_fields register)
  foreach(field IN LISTS ARGN)
    string(REPLACE : ";" field ${field})
    list(POP_FRONT field name shift size)
    set(name XS1_${register}_${name})
    math(EXPR mask "((1 << ${size}) - 1) << ${shift}" OUTPUT_FORMAT HEXADECIMAL)
    string(APPEND macros "
#define ${name}_SHIFT ${shift}
#define ${name}_SIZE ${size}
#define ${name}_MASK (${mask})
#define ${name}(x) _XS1_GET(x, ${shift}, ${mask})
#define ${name}_SET(x, v) _XS1_SET(x, v, ${shift}, ${mask})
")
  endforeach()
  set(macros "${macros}" PARENT_SCOPE)
endfunction()

# A thread's status, resource ids, and the operand of setc.
add_fields(SR EEBLE:0:1 IEBLE:1:1 INENB:2:1 ININT:3:1 INK:4:1 SINK:5:1 WAITING:6:1 FAST:7:1 DI:8:1 KEDI:9:1
           QUEUE:10:1)
add_fields(RES_ID TYPE:0:8 RESNUM:8:8 PORTWIDTH:16:8)
add_fields(CHAN_ID CHANNUM:8:8 PROCESSOR:16:8 NODE:24:8)
add_fields(SETC MODE:0:3 VALUE:3:9 LMODE:12:4)

# Clocks and links.
add_fields(XCORE_CTRL0 USB_ENABLE:1:1 CLK_DIVIDER_EN:4:1 CLK_DIVIDER_DYN:5:1 RGMII_ENABLE:8:1 RGMII_DIVIDE:9:9
           RGMII_DELAY:18:8)
add_fields(PLL_CLK DIVIDER:0:16 DISABLE:31:1)
add_fields(SS_PLL_CTL INPUT_DIVISOR:0:7 FEEDBACK_MUL:8:13 POST_DIVISOR:23:3 NLOCK:30:1 NRESET:31:1)
add_fields(SS_APP_PLL ENABLE:27:1)
add_fields(SS_FRAC_N PERIOD_CYC_CNT:0:8 F_HIGH_CYC_CNT:8:8 ENABLE:31:1)
add_fields(XLINK INTER_TOKEN_DELAY:0:11 INTRA_TOKEN_DELAY:11:11 RX_RESET:23:1 HELLO:24:1 RX_ERROR:27:1 WIDE:30:1
           ENABLE:31:1)

# The USB interface of XS3, and that of XS2. Neither is modelled.
add_fields(USB_PHY_CFG0 UTMI_XCVRSELECT:0:2 UTMI_TERMSELECT:2:1 UTMI_OPMODE:3:2 UTMI_SUSPENDM:5:1 DPPULLDOWN:6:1
           DMPULLDOWN:7:1 TXBITSTUFF_EN:8:1 PLL_EN:9:1 LPM_ALIVE:10:1 IDPAD_EN:11:1 XTLSEL:12:3)
add_fields(USB_PHY_CFG2 PONRST:0:1 UTMI_RESET:1:1)
add_fields(USB_SHIM_CFG AND_RXV_RXA:0:1 FLAG_MODE:1:1)
add_fields(GLX_CFG USB_EN:2:1 USB_CLK_EN:3:1)
add_fields(UIFM_IFM_CONTROL DOTOKENS:0:1 CHECKTOKENS:1:1 DECODELINESTATE:2:1 SOFISTOKEN:7:1)
add_fields(UIFM_FUNC_CONTROL XCVRSELECT:0:1 TERMSELECT:1:1 OPMODE:2:3)
add_fields(UIFM_OTG_FLAGS SESSVLDB:5:1)
add_fields(UIFM_USB_PHY_EXT_CTRL VBUSVLDEXTSEL:1:1)
add_fields(UIFM_IFM_FLAGS RXERROR:0:1 RXACTIVE:1:1 CRC16FAIL:2:1 J:3:1 K:4:1 SE0:5:1 NEWTOKEN:6:1)

configure_file(xs1_fields.h.in ${guest_root}/include/xs1_fields.h @ONLY)

# XMOS's tools spread these names over more headers.
foreach(name xs1_su xs1_user xs2_su_registers xs2a_registers xs3a_registers)
  file(CONFIGURE OUTPUT ${guest_root}/include/${name}.h CONTENT "#include <xs1.h>\n")
endforeach()
