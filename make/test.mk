.PHONY: test test-tools test-asan test-tsan lint check-includes format

PYTEST = scripts/pytest.sh -q -p no:cacheprovider $(PYTEST_FLAGS)

# Every test. Those that need a cluster program which is missing are skipped, and the summary says why.
test: build test-tools
	@cmake --build build -j $(JOBS) --target unit_tests
	build/unit_tests
	PROJECTGATE=build/projectgate $(PYTEST)

test-tools:
	@scripts/install-packages.sh test cluster
	@scripts/install-tools.sh cluster

# $(call sanitized,FOLDER,SANITIZERS) builds the program and the unit tests in build/FOLDER.
define sanitized
@scripts/install-packages.sh build clang
@cmake -S . -B build/$(1) -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Quick \
  -DCMAKE_UNITY_BUILD=ON -DPROJECTGATE_WERROR=ON -DPROJECTGATE_SANITIZE=$(2)
@cmake --build build/$(1) -j $(JOBS) --target projectgate unit_tests
endef

.PHONY: build-asan build-tsan
build-asan:
	$(call sanitized,asan,address$(comma)undefined)
build-tsan:
	$(call sanitized,tsan,thread)
comma := ,

test-asan: build-asan test-tools
	build/asan/unit_tests
	PROJECTGATE=build/asan/projectgate $(PYTEST)

test-tsan: build-tsan test-tools
	build/tsan/unit_tests
	PROJECTGATE=build/tsan/projectgate $(PYTEST) tests/live \
	  $(patsubst %,tests/webhook/test_serve_%.py,connections plans reload runaways unread_stderr) \
	  tests/webhook/test_serve_claimants.py::test_a_flood_of_the_claimants_own_requests_does_not_deny_the_writer \
	  tests/lua/test_lua_button.py::test_presses_at_the_same_time_each_get_their_own_result \
	  tests/context/test_watched_objects.py::test_an_edit_that_reads_more_fields_fails_no_write \
	  tests/diff/test_diff_repository.py::test_a_parent_adds_removes_moves_and_changes_children \
	  tests/diff/test_diff_repository.py::test_renders_that_edit_one_folder_do_not_see_each_other

lint:
	@scripts/install-packages.sh build clang
	@scripts/lint.sh

check-includes:
	@scripts/install-packages.sh build clang test
	@cmake -S . -B build/includes -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Quick \
	  -DPROJECTGATE_WERROR=ON
	@scripts/check_includes.py build/includes $(JOBS)

format:
	@git ls-files '*.cpp' '*.h' | xargs clang-format -i
