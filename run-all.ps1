# Installs and builds when needed, then runs `loadlab run` with the same arguments. Try: .\run-all.ps1 spike
# Keep this file in ASCII and within the syntax of Windows PowerShell 5.1.

# Progress goes to stderr, which Windows PowerShell would otherwise take for a failure.
$ErrorActionPreference = 'Continue'
$PSNativeCommandUseErrorActionPreference = $false
# Windows PowerShell passes arguments on without escaping them. Later ones are told to do the same, and Quote serves all.
$PSNativeCommandArgumentPassing = 'Legacy'

function Quote($Argument) {
    # PowerShell reads 20s:600,10s:0 as a list.
    $text = $Argument -join ','
    '"' + ($text -replace '(\\+)("|$)', '$1$1$2' -replace '"', '""') + '"'
}

if (-not (Get-Command node -ErrorAction SilentlyContinue)) {
    [Console]::Error.WriteLine('loadlab needs Node 20 or newer, and there is no node on PATH. Get it at https://nodejs.org.')
    exit 3
}

node (Quote (Join-Path $PSScriptRoot 'scripts/ready.js'))
if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }

$quoted = @(foreach ($argument in $args) { Quote $argument })
$callersEncoding = [Console]::OutputEncoding
try {
    # PowerShell decodes captured output with this, and Node writes UTF-8.
    [Console]::OutputEncoding = New-Object System.Text.UTF8Encoding $false
    node (Quote (Join-Path $PSScriptRoot 'bin/loadlab.js')) run @quoted
}
finally {
    [Console]::OutputEncoding = $callersEncoding
}
exit $LASTEXITCODE
