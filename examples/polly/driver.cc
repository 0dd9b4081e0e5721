// Usage: driver [OPTION OF LLVM]... <INPUT.bc >OUTPUT.bc
// Runs LLVM 14's -O3 pipeline with Polly. build.sh links it so that Polly calls isl through the
// dynamic linker, where the drop-in can take over. LLVM's C interface keeps it quick to compile.
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassManagerBuilder.h>
#include <stdio.h>

namespace llvm
{
class PassRegistry;
}

// Linking this function also makes Polly add itself to the pipeline.
namespace polly
{
void initializePollyPasses(llvm::PassRegistry &registry);
}

static void optimize(LLVMModuleRef module, LLVMTargetMachineRef machine)
{
    LLVMPassManagerBuilderRef builder = LLVMPassManagerBuilderCreate();
    LLVMPassManagerBuilderSetOptLevel(builder, 3);
    LLVMPassManagerBuilderUseInlinerWithThreshold(builder, 250);

    LLVMPassManagerRef early = LLVMCreateFunctionPassManagerForModule(module);
    LLVMAddAnalysisPasses(machine, early);
    LLVMPassManagerBuilderPopulateFunctionPassManager(builder, early);
    LLVMInitializeFunctionPassManager(early);
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        LLVMRunFunctionPassManager(early, f);
    LLVMFinalizeFunctionPassManager(early);

    LLVMPassManagerRef passes = LLVMCreatePassManager();
    LLVMAddAnalysisPasses(machine, passes);
    LLVMPassManagerBuilderPopulateModulePassManager(builder, passes);
    LLVMRunPassManager(passes, module);
}

int main(int argc, char **argv)
{
    LLVMInitializeNativeTarget();
    polly::initializePollyPasses(
        *reinterpret_cast<llvm::PassRegistry *>(LLVMGetGlobalPassRegistry()));
    LLVMParseCommandLineOptions(argc, argv, nullptr);
    LLVMMemoryBufferRef input = nullptr;
    LLVMModuleRef module = nullptr;
    LLVMTargetRef target = nullptr;
    char *error = nullptr;
    if (LLVMCreateMemoryBufferWithSTDIN(&input, &error) ||
        LLVMParseIRInContext(LLVMGetGlobalContext(), input, &module, &error) ||
        LLVMGetTargetFromTriple(LLVMGetTarget(module), &target, &error)) {
        fprintf(stderr, "%s: %s\n", argv[0], error);
        return 1;
    }
    optimize(module, LLVMCreateTargetMachine(target, LLVMGetTarget(module), "", "",
                                             LLVMCodeGenLevelAggressive, LLVMRelocPIC,
                                             LLVMCodeModelDefault));
    return LLVMWriteBitcodeToFile(module, "-") != 0;
}
