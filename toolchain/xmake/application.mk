# Builds one configuration of an application from its own sources and its modules'. Makefile.common includes
# it. Paths stay relative to the application, so the folders above it may have any names.

ifeq ($(strip $(TARGET)),)
$(error the Makefile must set TARGET to the name of a board, such as XC-1A)
endif

# A configuration's flags replace the general ones.
$(foreach flags,XCC_FLAGS XCC_XC_FLAGS XCC_C_FLAGS XCC_CPP_FLAGS XCC_ASM_FLAGS XCC_MAP_FLAGS, \
  $(if $(filter-out undefined,$(origin $(flags)_$(CONFIG))),$(eval override $(flags) := $$($(flags)_$(CONFIG)))))

xmake.target := $(patsubst %.xn,%,$(strip $(TARGET)))

# $(call xmake.find,FOLDERS,TESTS) looks in the folders, and below those that end in /*, but not in hidden ones
# or in what was built. A space in a name comes out as a question mark.
xmake.search = $(if $(wildcard $1),$(shell find -H $(call xmake.quote,$(wildcard $1)) -mindepth 1 $3 \
  \( -name '.*' -o -path ./bin \) -prune -o \( $2 \) -print | tr ' \t' '??'))
xmake.trees = $(patsubst %/*,%,$(filter %/*,$(patsubst *,./*,$1)))
xmake.flat = $(filter-out %*,$1)
xmake.find = $(sort $(patsubst ./%,%, \
  $(call xmake.search,$(xmake.trees),$2,) $(call xmake.search,$(xmake.flat),$2,-maxdepth 1)))
xmake.sources_in = $(call xmake.find,$1,-iname '*.xc' -o -iname '*.c' -o -name '*.[sS]' -o -name '*.cpp')
xmake.folders_in = $(wildcard $(xmake.flat) $(xmake.trees)) \
  $(patsubst %/,%,$(sort $(dir $(call xmake.find,$(filter %*,$1),-type f))))
xmake.board_in = $(call xmake.find,$1,-name '$(xmake.target).[xX][nN]')
xmake.without = $(foreach file,$2,$(if $(filter $1,$(file) $(notdir $(file))),,$(file)))

# INCLUDE_ONLY_IN_Debug lists files that every other configuration leaves out.
xmake.excluded := $(EXCLUDE_FILES) $(filter-out $(INCLUDE_ONLY_IN_$(CONFIG)), \
  $(foreach config,$(xmake.named),$(INCLUDE_ONLY_IN_$(config))))
xmake.sources := $(call xmake.without,$(xmake.excluded),$(call xmake.sources_in,$(or $(strip $(SOURCE_DIRS)),*)))
xmake.includes := . $(call xmake.folders_in,$(or $(strip $(INCLUDE_DIRS)),*))
xmake.boards := $(call xmake.board_in,*)

# A module is beside the application, or in a repository beside the application's. A version, as in
# module_x(>=1.0), is not checked.
xmake.open := (
xmake.places := $(foreach place,$(subst :, ,$(XMOS_MODULE_PATH)),$(place) $(place)/*) . .. ../.. ../../* \
  $(if $(wildcard ../../.git ../../xpd.xml),../../../*)
# Nothing marks the top of a repository that was unpacked from an archive. The folders that would be its
# neighbours may then be anybody's, so they come last.
xmake.place_of = $(firstword $(patsubst %/module_build_info,%,$(foreach place,$(xmake.places), \
  $(wildcard $(place)/$1/module_build_info))) $(wildcard $(addsuffix /$1,$(xmake.places))) \
  $(patsubst %/module_build_info,%,$(wildcard ../../../*/$1/module_build_info)))
xmake.use = $(foreach name,$(foreach word,$1,$(firstword $(subst $(xmake.open), ,$(word)))), \
  $(if $(filter $(name),$(xmake.modules)),,$(eval $(call xmake.module,$(name),$(call xmake.place_of,$(name)),$2))))

# NAME, FOLDER, WHO USES IT
define xmake.module
$(if $2,,$(error cannot find the module $1, which $3 uses; put it beside the application, \
  in a repository beside the application's, or in a folder of XMOS_MODULE_PATH))
xmake.modules += $1
$(foreach own,SOURCE_DIRS INCLUDE_DIRS EXPORT_INCLUDE_DIRS EXCLUDE_FILES DEPENDENT_MODULES MODULE_XCC_FLAGS \
  MODULE_XCC_XC_FLAGS MODULE_XCC_C_FLAGS MODULE_XCC_CPP_FLAGS MODULE_XCC_ASM_FLAGS,$(eval override undefine $(own)))
xmake.here := $2/
$(call xmake.helper,check $(call xmake.quote,$(wildcard $2/module_build_info)))
-include $2/module_build_info
xmake.folders := $$(addprefix $2/,$$(or $$(strip $$(SOURCE_DIRS)),*))
xmake.boards += $$(call xmake.board_in,$$(xmake.folders))
xmake.found := $$(call xmake.without,$$(xmake.excluded) $$(EXCLUDE_FILES),$$(call xmake.sources_in,$$(xmake.folders)))
xmake.sources += $$(xmake.found)
xmake.includes += $$(call xmake.folders_in,$$(addprefix $2/,$$(or $$(strip $$(INCLUDE_DIRS)),*) $$(EXPORT_INCLUDE_DIRS)))
$$(foreach file,$$(xmake.found),$$(eval xmake.flags.$$$$(file) := \
  $$$$(or $$$$(xmake.flags.$$$$(file)),$$$$(MODULE_XCC_$$(xmake.language$$(suffix $$(file)))_FLAGS),$$$$(MODULE_XCC_FLAGS))))
$$(call xmake.use,$$(DEPENDENT_MODULES),$1)
endef

# A module_build_info may say $(call SET_XCC_C_FLAGS,FOLDERS,FLAGS).
xmake.set_flags = $(foreach file,$(filter $3,$(call xmake.sources_in,$(addprefix $(xmake.here),$1))), \
  $(eval xmake.flags.$$(file) ?= $(subst $$,$$$$,$2)))
SET_XCC_FLAGS = $(call xmake.set_flags,$1,$2,%)
SET_XCC_XC_FLAGS = $(call xmake.set_flags,$1,$2,%.xc)
SET_XCC_C_FLAGS = $(call xmake.set_flags,$1,$2,%.c)
SET_XCC_CPP_FLAGS = $(call xmake.set_flags,$1,$2,%.cpp)
SET_XCC_ASM_FLAGS = $(call xmake.set_flags,$1,$2,%.s %.S)

xmake.language.xc := XC
xmake.language.XC := XC
xmake.language.c := C
xmake.language.cpp := CPP
xmake.language.s := ASM
xmake.language.S := ASM
$(call xmake.use,$(USED_MODULES),the application)

xmake.sources := $(sort $(xmake.sources))

# These characters mean something else in a rule.
xmake.refuse = $(foreach file,$(xmake.sources),$(if $(findstring $1,$(file)), \
  $(error make cannot build '$(subst ?, ,$(file))', which has $2 in its path; rename it)))
$(call xmake.refuse,?,a space or a question mark)
$(foreach sign,: ; % | * \ =,$(call xmake.refuse,$(sign),the character $(sign)))
ifeq ($(strip $(xmake.sources)),)
$(error there is no .xc, .c, .cpp or .S file in this folder or below it)
endif

# For each optional header that is there, such as uart_conf.h, sources see __uart_conf_h_exists__.
xmake.optional := $(foreach header,$(sort $(OPTIONAL_HEADERS)), \
  $(if $(wildcard $(addsuffix /$(header),$(xmake.includes))),-D__$(subst -,_,$(subst .,_,$(header)))_exists__))
xmake.quote_path = $(subst ?, ,$(call xmake.quote,$1))
xmake.board := $(call xmake.quote_path,$(or $(firstword $(xmake.boards)),-target=$(xmake.target)))
xmake.board += $(call xmake.quote_path,$(firstword $(call xmake.find,*,-name '*.xscope')))
xmake.paths := $(call xmake.quote_path,$(addprefix -I,$(xmake.includes)))
xmake.common := $(xmake.board) $(xmake.paths) $(strip $(xmake.optional)) -DCONFIG=$(CONFIG) -fkeep-source
xmake.flags_for = $(or $(XCC_FLAGS_$(notdir $1)),$(xmake.flags.$1),$(XCC_$(xmake.language$(suffix $1))_FLAGS),$(XCC_FLAGS))
xmake.link_flags = $(patsubst -save-temps,-save-temps=obj,$(or $(XCC_MAP_FLAGS),$(XCC_FLAGS))) \
  $(addprefix -L,$(LIB_DIRS)) $(addprefix -l,$(LIBRARIES))
xmake.object = $(xmake.build)/$(CONFIG)/$(subst ../,__/,$1).o
xmake.objects := $(foreach file,$(xmake.sources),$(call xmake.object,$(file)))

# Everything is built again when a flag or the list of sources changes. xmake_helper sees to the headers, libraries
# and other files that xcc reads.
xmake.folder := $(xmake.build)/$(CONFIG)
xmake.record := $(xmake.folder)/settings
xmake.settings := $(xmake.common) $(xmake.link_flags) \
  $(foreach file,$(xmake.sources),$(call xmake.quote,$(file)) $(call xmake.flags_for,$(file)))
ifneq ($(xmake.settings),$(file <$(xmake.record)))
$(shell mkdir -p $(xmake.folder))
$(file >$(xmake.record),$(xmake.settings))
endif
$(call xmake.helper,refresh $(xmake.folder))

# These two are missing when what depends on them must be made again.
$(xmake.record) $(xmake.folder)/linked:
	@mkdir -p $(@D) && touch $@

# Left in the application's folder, the assembly that -save-temps keeps would be a source next time.
$(foreach file,$(xmake.sources),$(eval $$(call xmake.object,$$(file)): $$(file) $$(xmake.record)))
$(xmake.objects):
	@echo Compiling $(call xmake.quote,$(<F)) && mkdir -p $(call xmake.quote,$(@D))
	$(xmake.quiet)xcc -c $(patsubst -save-temps,-save-temps=obj,$(call xmake.flags_for,$<)) $(xmake.common) \
	  -MD -MF $(call xmake.quote,$(@:.o=.d) $<) -o $(call xmake.quote,$@)

$(xmake.executables): $(xmake.objects) $(xmake.folder)/linked
	@echo Creating $(call xmake.quote,$(@F)) && mkdir -p $(call xmake.quote,$(@D))
	$(xmake.quiet)xcc $(call xmake.quote,$(xmake.objects)) $(xmake.link_flags) $(xmake.board) $(xmake.paths) \
	  -Wl,--dependency-file=$(xmake.folder)/linked.d -o $(call xmake.quote,$@)
