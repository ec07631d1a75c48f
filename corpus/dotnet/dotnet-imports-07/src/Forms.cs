[assembly: System.Runtime.CompilerServices.TypeForwardedTo(typeof(Records.Store))]
